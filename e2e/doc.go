// Package e2e drives the built binary against real control planes, as an operator would.
package e2e
