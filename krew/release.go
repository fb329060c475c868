package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// release is what GoReleaser built.
type release struct {
	version  string
	archives []artifact
}

// artifact is an entry of GoReleaser's artifacts.json.
type artifact struct {
	Name string `json:"name"`
	Type string `json:"type"`
	OS   string `json:"goos"`
	Arch string `json:"goarch"`

	sha256 string
}

type metadata struct {
	Version string `json:"version"`
}

func readRelease(dist string) (release, error) {
	about, err := readJSON[metadata](filepath.Join(dist, "metadata.json"))
	if err != nil {
		return release{}, err
	}
	artifacts, err := readJSON[[]artifact](filepath.Join(dist, "artifacts.json"))
	if err != nil {
		return release{}, err
	}
	built := release{version: "v" + about.Version}
	for _, archive := range artifacts {
		if archive.Type != "Archive" {
			continue
		}
		content, err := os.ReadFile(filepath.Join(dist, archive.Name))
		if err != nil {
			return release{}, err
		}
		archive.sha256 = fmt.Sprintf("%x", sha256.Sum256(content))
		built.archives = append(built.archives, archive)
	}
	if len(built.archives) == 0 {
		return release{}, fmt.Errorf("%s holds no archive", dist)
	}
	return built, nil
}

func readJSON[File metadata | []artifact](path string) (file File, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return file, err
	}
	if err := json.Unmarshal(text, &file); err != nil {
		return file, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}
