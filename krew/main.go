// Command krew turns the archives that GoReleaser built into a custom krew index: a git
// repository that holds plugins/fleet.yaml.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	dist := flag.String("dist", "dist", "the `folder` that GoReleaser wrote")
	address := flag.String("url", "", "the `address` under which the archives are published (required)")
	index := flag.String("index", "dist/krew-index", "the index's `folder`; it is made, or else updated")
	homepage := flag.String("homepage", "", "the project's `address`, for kubectl krew info")
	flag.Parse()
	if err := run(*dist, *address, *homepage, *index); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(dist, address, homepage, index string) error {
	if address == "" {
		return errors.New("say where the archives are published with -url, or RELEASE_URL for make")
	}
	built, err := readRelease(dist)
	if err != nil {
		return fmt.Errorf("%w; run goreleaser first", err)
	}
	text, err := manifest(built, address, homepage)
	if err != nil {
		return err
	}
	return commitToIndex(index, text, built.version)
}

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
