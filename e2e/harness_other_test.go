//go:build !unix

package e2e

import "os/exec"

// controlTerminal does nothing: there are no controlling terminals here.
func controlTerminal(*exec.Cmd) {}
