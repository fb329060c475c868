package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const manifestPath = "plugins/fleet.yaml"

// commitToIndex commits the manifest, and nothing else, to the repository at dir. It keeps the
// repository's history, because krew updates an index by pulling it.
func commitToIndex(dir string, manifest []byte, version string) error {
	path := filepath.Join(dir, manifestPath)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(path, manifest, 0o644); err != nil {
		return err
	}
	for _, args := range [][]string{{"init"}, {"add", manifestPath}} {
		if _, err := git(dir, args...); err != nil {
			return err
		}
	}
	if changes, err := git(dir, "status", "--porcelain", manifestPath); err != nil || changes == "" {
		return err
	}
	commit := []string{"commit", "--message", "Offer fleet " + version + " to krew", manifestPath}
	if email, _ := git(dir, "config", "user.email"); email == "" {
		commit = append([]string{"-c", "user.name=kubectl-fleet release", "-c", "user.email="}, commit...)
	}
	_, err := git(dir, commit...)
	return err
}

func git(dir string, args ...string) (string, error) {
	cmd := exec.CommandContext(context.Background(), "git", args...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", strings.Join(args, " "), err, output)
	}
	return strings.TrimSpace(string(output)), nil
}
