// Package crash gives the terminal back before a panic is printed. Go has no hook for a panic on
// another goroutine, so each one that does real work under the screen defers Guard.
package crash

import (
	"sync"
	"sync/atomic"
)

var restore atomic.Pointer[func()]

// OnPanic sets what Guard calls. It is called once, however many goroutines panic.
func OnPanic(restoreTerminal func()) { restore.Store(new(sync.OnceFunc(restoreTerminal))) }

// Guard must be deferred directly. The panic goes on, with its own stack.
func Guard() {
	cause := recover()
	if cause == nil {
		return
	}
	if restoreTerminal := restore.Load(); restoreTerminal != nil {
		(*restoreTerminal)()
	}
	panic(cause)
}

// Each calls do for every item, on guarded goroutines of which at most atOnce run together, and waits for them.
func Each[T any](items []T, atOnce int, do func(i int, item T)) {
	var running sync.WaitGroup
	slots := make(chan struct{}, atOnce)
	for i, item := range items {
		slots <- struct{}{}
		running.Go(func() {
			defer Guard()
			do(i, item)
			<-slots
		})
	}
	running.Wait()
}
