package ui

import tea "github.com/charmbracelet/bubbletea"

// Screen is the shape of every screen.
type Screen interface {
	// Update starts whatever the screen lacks to show the session as it is now.
	// It is called after each event while the screen is in sight, so it must
	// return at once, and do nothing when nothing has changed.
	Update() tea.Cmd
	// View draws the screen. It changes nothing that shows.
	View(size Size) Block
	// Actions lists the keys that work now, the most useful first.
	Actions() []Action
	// Lesson explains the focused pane.
	Lesson() Lesson
}

// Loader is a screen whose keys may work only once an answer has come.
type Loader interface{ Loading() bool }

// Lesson explains a pane in plain words.
type Lesson struct {
	Title, Text string
	// Equations are shown as written, one to a line, with the paper's numbers.
	Equations string
	// Caveat says what the pane must not be read as.
	Caveat string
}

// View sets the lesson out.
func (l Lesson) View(width int) Block {
	block := Plain.Paragraphs(l.Text, width)
	if l.Equations != "" {
		block = append(append(block, ""), Accent.Paragraphs(l.Equations, width-2).Indent(2)...)
	}
	if l.Caveat != "" {
		block = append(append(block, ""), Bold.Paragraphs(l.Caveat, width)...)
	}
	return block
}
