package ui

import (
	"context"
	"sync"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/stretchr/testify/assert"
)

func TestWorkThatIsOvertakenWhileItWaitsNeverRuns(t *testing.T) {
	var (
		job     Job
		group   sync.WaitGroup
		ran     []int
		answers [3]tea.Msg
	)
	begun, release := make(chan struct{}), make(chan struct{})
	for i := range answers {
		cmd := Start(&job, func(context.Context) (int, error) {
			if i == 0 {
				close(begun)
				<-release
			}
			ran = append(ran, i)
			return i, nil
		}, func(answer int, _ error) tea.Cmd {
			assert.Equal(t, 2, answer)
			return nil
		})
		group.Go(func() { answers[i] = cmd() })
		<-begun
	}
	close(release)
	group.Wait()
	assert.Equal(t, []int{0, 2}, ran)
	answers[0].(Done)()
	assert.True(t, job.Busy(), "the first answer is dropped")
	answers[2].(Done)()
	assert.False(t, job.Busy())
}
