package ui

import (
	"cmp"
	"context"
	"sync"

	tea "github.com/charmbracelet/bubbletea"
)

// Job is a slot for slow work, of which only the latest counts. Its zero value is idle.
type Job struct {
	cancel context.CancelFunc
	// working keeps overtaken work that is slow to stop from piling up under a held key.
	working *sync.Mutex
}

// Done is the message of finished work. The program calls it, between key presses.
type Done func() tea.Cmd

// Start runs work in the background, and then hands its answer to done, which
// may touch the screens. If the job is started again or cancelled first, the
// work's context ends and its answer is dropped.
func Start[T any](job *Job, work func(context.Context) (T, error), done func(T, error) tea.Cmd) tea.Cmd {
	job.Cancel()
	ctx, cancel := context.WithCancel(context.Background())
	working := cmp.Or(job.working, new(sync.Mutex))
	job.cancel, job.working = cancel, working
	return func() tea.Msg {
		working.Lock()
		defer working.Unlock()
		if ctx.Err() != nil {
			return nil
		}
		answer, err := work(ctx)
		return Done(func() tea.Cmd {
			if ctx.Err() != nil {
				return nil
			}
			job.Cancel()
			return done(answer, err)
		})
	}
}

// Busy reports whether an answer is awaited.
func (j *Job) Busy() bool { return j.cancel != nil }

// Cancel gives up on the work in hand, if any.
func (j *Job) Cancel() {
	if j.cancel != nil {
		j.cancel()
		j.cancel = nil
	}
}
