package mutes

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/files"
)

const (
	formatVersion = 1
	maxFileSize   = 4 << 20
	lockTimeout   = 5 * time.Second
)

type document struct {
	Version int    `json:"version"`
	Mutes   []Mute `json:"mutes"`
}

func readFile(path string) ([]Mute, error) {
	mutes, err := decodeFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s cannot be read, and mutes nothing: %w; fix it or remove it", path, err)
	}
	return mutes, nil
}

func decodeFile(path string) ([]Mute, error) {
	data, err := files.Read(path, maxFileSize)
	if err != nil {
		return nil, err
	}
	var d document
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
	// Skipping a misspelt field would widen its mute.
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&d)
	switch {
	case d.Version > formatVersion:
		return nil, fmt.Errorf("a later release wrote it, as version %d", d.Version)
	case err != nil:
		return nil, fmt.Errorf("it is damaged (%w)", err)
	case d.Version != formatVersion || decoder.More():
		return nil, errors.New("it is not one version 1 document")
	}
	for i, mute := range d.Mutes {
		if err := mute.check(); err != nil {
			return nil, fmt.Errorf("entry %d is damaged (%w)", i+1, err)
		}
	}
	return d.Mutes, nil
}

// editFile replaces the file whole, under a lock, so that neither a crash nor another instance loses a mute.
func editFile(path string, edit func([]Mute) ([]Mute, error)) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return fmt.Errorf("cannot lock %s: %w", lock.Path(), err)
	}
	defer func() { _ = lock.Close() }()
	mutes, err := readFile(path)
	if err != nil {
		return err
	}
	if mutes, err = edit(mutes); err != nil {
		return err
	}
	data, err := json.MarshalIndent(document{formatVersion, append([]Mute{}, mutes...)}, "", "  ")
	if err != nil {
		return err
	}
	if len(data) >= maxFileSize {
		return fmt.Errorf("%s would pass its limit of 4 MiB; lift some mutes", path)
	}
	return files.Replace(path, append(data, '\n'))
}
