package main

import (
	"errors"
	"io"

	"golang.org/x/sys/windows"
)

// afterReaderLeaves does nothing here: Windows tells of a closed pipe only at the next write.
func afterReaderLeaves(io.Writer, func()) {}

func readerLeft(err error) bool {
	return errors.Is(err, windows.ERROR_BROKEN_PIPE) || errors.Is(err, windows.ERROR_NO_DATA)
}
