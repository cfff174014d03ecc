//go:build unix

package tui

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// Run stops the process until a shell resumes it. The system drops the signal
// where there is no shell, as under ssh -t, so a process that goes on running has none.
func (suspension) Run() error {
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, syscall.SIGCONT)
	defer signal.Stop(resumed)
	if err := syscall.Kill(0, syscall.SIGTSTP); err != nil {
		return err
	}
	for range 10 { // a stop, however long, uses up only one of the waits
		select {
		case <-resumed:
			return nil
		case <-time.After(25 * time.Millisecond):
		}
	}
	return errors.ErrUnsupported
}
