//go:build unix

package console

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// AfterReaderLeaves calls left when out is a pipe that loses its reader. A quiet fleet gives
// nothing to write, so "watch | grep -m1" would not end otherwise.
func AfterReaderLeaves(out io.Writer, left func()) {
	file, ok := out.(*os.File)
	if !ok {
		return
	}
	if info, err := file.Stat(); err != nil || info.Mode()&os.ModeNamedPipe == 0 {
		return
	}
	// With no events asked for, poll returns only for an error or a hang-up.
	pipe := []unix.PollFd{{Fd: int32(file.Fd())}}
	go func() {
		var err error = unix.EINTR
		for errors.Is(err, unix.EINTR) {
			_, err = unix.Poll(pipe, -1)
		}
		if pipe[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0 {
			left()
		}
	}()
}

// ReaderLeft reports whether a write failed because its pipe has no reader.
func ReaderLeft(err error) bool { return errors.Is(err, unix.EPIPE) }
