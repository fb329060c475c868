// Command krew turns the archives that GoReleaser built into a custom krew index: a git
// repository that holds plugins/fleet.yaml.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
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
