// Package tour walks through a run's featured visit over the real screens.
// Its words are made from the explanation on screen, so the two always agree.
package tour

import (
	"strings"

	"causalmed/core/folder"
	"causalmed/core/query"
	"causalmed/tui/session"
	"causalmed/tui/ui"
)

var (
	nextKey     = ui.NewKey("next", "Go to the next step", " ")
	previousKey = ui.NewKey("back", "Go to the step before", "backspace").Needs("an earlier step")
	endKey      = ui.NewKey("end tour", "End the tour, and stay where it is", "esc")

	// KeyMap lists the tour's keys. Those of the screen under it work too.
	KeyMap = ui.KeyMap{Title: "Tour", Keys: []ui.Key{nextKey, previousKey, endKey}}
)

// stress brackets the names in a stop's text. No name has it once it is made inert.
const stress = "\x00"

// Model is a tour in progress.
type Model struct {
	session *session.Session
	show    func(Stop)
	// step is 0 for the welcome, and placed says that the screens have been set for it.
	step   int
	placed bool
	// Over says that the tour has ended.
	Over bool
}

// New starts a tour, which calls show to turn to a stop's screen and pane.
func New(s *session.Session, show func(Stop)) *Model { return &Model{session: s, show: show} }

func (m *Model) stop() Stop {
	switch e := m.session.Case.E; {
	case m.step == 0:
		return m.welcome()
	case e == nil:
		return Stop{Title: "One moment", Text: "The tour goes on as soon as the run has a model."}
	default:
		return steps[m.step-1](storyOf(e))
	}
}

func (m *Model) welcome() Stop {
	stop := Stop{Screen: session.Training, Title: "Why these drugs?"}
	stop.Text = "CausalMed recommends drugs from a patient's record. This tour follows one visit from the raw counts to the drugs. "
	if w := m.session.Explored; w != nil && w.Status.State == folder.Running {
		stop.Text += "The model is still learning: press space now, or wait for numbers that hold still."
	} else {
		stop.Text += "Every number in it comes from the run above. Press space to begin."
	}
	return stop
}

// Update sets the screens for a new step, once. The user is then free to look around.
func (m *Model) Update() {
	c := &m.session.Case
	if m.placed || m.step > 0 && !c.Opened() {
		return
	}
	stop := m.stop()
	m.show(stop)
	m.placed = true
	if stop.Code != nil {
		c.Code = stop.Code.ID
	}
	if stop.Drug != nil {
		c.Drug = stop.Drug.ID
	}
	if stop.Edit != nil {
		c.Ask(func(q *query.Question) { q.Edits = []query.Edit{*stop.Edit} })
	}
}

// Actions lists the keys that work now.
func (m *Model) Actions() []ui.Action {
	end := endKey.Sets(func() { m.Over = true })
	actions := []ui.Action{nextKey.Hinted("finish").Sets(func() { m.Over = true })}
	if m.step < len(steps) {
		actions = []ui.Action{nextKey.Sets(func() { m.move(1) })}
	}
	if m.step > 0 {
		actions = append(actions, previousKey.Sets(func() { m.move(-1) }))
	}
	return append(actions, end)
}

// move comes back to the featured visit as it was recorded, wherever the user has wandered.
func (m *Model) move(by int) {
	m.step, m.placed = m.step+by, false
	s := m.session
	if s.Case.OpenFirst(); s.Screen != session.Visit {
		s.Screen = session.Compare // one of the two that load a visit
	}
}

// View draws the step's words, to go under the screen.
func (m *Model) View(width int) ui.Block {
	stop := m.stop()
	var text ui.Line
	for i, part := range strings.Split(stop.Text, stress) {
		text += [...]ui.Style{ui.Plain, ui.Bold}[i%2].Text(part)
	}
	size := ui.Size{Width: width}
	body := text.Wrap(min(size.Inside().Width, 120))
	size.Height = min(max(len(body), 3), 6) + 2
	title := (ui.Accent|ui.Reverse).Textf(" TOUR %d/%d ", m.step+1, len(steps)+1) + ui.Bold.Text(" "+stop.Title)
	return ui.Box(title, ui.Content{Body: body}, size, true)
}
