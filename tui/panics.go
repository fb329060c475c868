package tui

import (
	"fmt"
	"runtime/debug"

	tea "charm.land/bubbletea/v2"
)

// panicMsg carries a command's panic to Run. Bubble Tea would print it from the command's goroutine
// after letting Run return, and the process may be gone by then.
type panicMsg struct {
	cause string
	stack []byte
}

// catching makes cmd, and every command that it batches, answer a panic with a panicMsg.
func catching(cmd tea.Cmd) tea.Cmd {
	if cmd == nil {
		return nil
	}
	return func() (msg tea.Msg) {
		defer func() {
			if cause := recover(); cause != nil {
				msg = panicMsg{fmt.Sprint(cause), debug.Stack()}
			}
		}()
		msg = cmd()
		if batch, ok := msg.(tea.BatchMsg); ok {
			for i := range batch {
				batch[i] = catching(batch[i])
			}
		}
		return msg
	}
}
