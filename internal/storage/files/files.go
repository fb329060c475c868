// Package files says where the plugin keeps its files, and reads and replaces small ones. The XDG variables and
// defaults apply on every system, as they do for kubectl's own files, so that one set of dotfiles works everywhere.
package files

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
)

// State is the path of a file or folder of ours under XDG_STATE_HOME. It may not exist yet.
func State(name string) (string, error) {
	return path("XDG_STATE_HOME", filepath.Join(".local", "state"), name)
}

// Config is the path of a file of ours under XDG_CONFIG_HOME. It may not exist.
func Config(name string) (string, error) { return path("XDG_CONFIG_HOME", ".config", name) }

func path(variable, underHome, name string) (string, error) {
	name = filepath.Join("kubectl-fleet", name)
	// The specification says to ignore a relative path, which would move with the working directory.
	if base := os.Getenv(variable); filepath.IsAbs(base) {
		return filepath.Join(base, name), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w; set %s to an absolute path", err, variable)
	}
	return filepath.Join(home, underHome, name), nil
}

// Read refuses a file that is larger than limit, which is a whole number of MiB.
func Read(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(data) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, limit>>20)
	}
	return data, err
}

// Replace writes a private file whole, so that a crash does not tear it, and returns once it would survive a power cut.
func Replace(path string, data []byte) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, "*.tmp")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	// The folder may be as new as the file.
	return errors.Join(syncDir(dir), syncDir(filepath.Dir(dir)))
}

func syncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
