// Command install finds or installs the programs that the checks need. With a program's name it
// prints that program's path; with none it makes sure of all that a control plane needs.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/kubectl-fleet/kubectl-fleet/internal/testing/controlplane"
)

func main() {
	names, named := os.Args[1:], len(os.Args) > 1
	if !named {
		names = controlplane.Programs
	}
	for _, name := range names {
		path, err := controlplane.Tool(context.Background(), name)
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		if named {
			fmt.Println(path)
		}
	}
}
