package console

import (
	"errors"
	"io"

	"golang.org/x/sys/windows"
)

// AfterReaderLeaves does nothing here: Windows tells of a closed pipe only at the next write.
func AfterReaderLeaves(io.Writer, func()) {}

// ReaderLeft reports whether a write failed because its pipe has no reader.
func ReaderLeft(err error) bool {
	return errors.Is(err, windows.ERROR_BROKEN_PIPE) || errors.Is(err, windows.ERROR_NO_DATA)
}
