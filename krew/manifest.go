package main

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/yaml"
)

type plugin struct {
	APIVersion string            `json:"apiVersion"`
	Kind       string            `json:"kind"`
	Metadata   map[string]string `json:"metadata"`
	Spec       spec              `json:"spec"`
}

type spec struct {
	Version          string     `json:"version"`
	Homepage         string     `json:"homepage,omitempty"`
	ShortDescription string     `json:"shortDescription"`
	Description      string     `json:"description"`
	Caveats          string     `json:"caveats"`
	Platforms        []platform `json:"platforms"`
}

type platform struct {
	Selector selector `json:"selector"`
	URI      string   `json:"uri"`
	SHA256   string   `json:"sha256"`
	Bin      string   `json:"bin"`
}

type selector struct {
	MatchLabels map[string]string `json:"matchLabels"`
}

const description = `A live terminal view over every kubeconfig context: Service exports,
endpoint lag, stuck volumes and node loss. It names causes, offers safe
fixes, and records what it saw for the incident review.
`

// install.sh knows our plugin from another of the same name by this command.
const caveats = `Try it without a cluster:
  kubectl fleet demo
For tab completion, run once:
  kubectl fleet completion shim
`

func manifest(built release, address, homepage string) ([]byte, error) {
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || base.Scheme != "https" && base.Scheme != "http" {
		return nil, fmt.Errorf("krew downloads only from http and https addresses, not from %q", address)
	}
	s := spec{Version: built.version, Homepage: homepage, ShortDescription: "See what is broken in all clusters, and why",
		Description: description, Caveats: caveats}
	for _, archive := range built.archives {
		bin := "kubectl-fleet"
		if archive.OS == "windows" {
			bin += ".exe"
		}
		s.Platforms = append(s.Platforms, platform{Selector: selector{map[string]string{"os": archive.OS, "arch": archive.Arch}},
			URI: base.JoinPath(archive.Name).String(), SHA256: archive.sha256, Bin: bin})
	}
	slices.SortFunc(s.Platforms, func(a, b platform) int { return cmp.Compare(a.URI, b.URI) })
	return yaml.Marshal(plugin{APIVersion: "krew.googlecontainertools.github.com/v1alpha2", Kind: "Plugin",
		Metadata: map[string]string{"name": "fleet"}, Spec: s})
}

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
