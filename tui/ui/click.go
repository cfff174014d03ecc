package ui

import (
	"fmt"
	"regexp"
	"strconv"

	tea "github.com/charmbracelet/bubbletea"
)

// targets collects what the parts of a frame do when they are clicked. It is nil
// but while Click draws, so the frames that reach the terminal have no marks.
var targets []func() tea.Cmd

// A mark begins the target of its number, or with 0 ends the innermost one.
// It has the form of an escape sequence, which Lip Gloss carries along at no width.
var mark = regexp.MustCompile(`\x1b\[(\d+)z`)

// OnClick says what a mouse click on the line does.
func (l Line) OnClick(do func() tea.Cmd) Line {
	if targets == nil {
		return l
	}
	targets = append(targets, do)
	return Line(fmt.Sprintf("\x1b[%dz%s\x1b[0z", len(targets)-1, l))
}

// Click draws a frame, and does what the cell at a position asks for: its pane's part first, and then its own.
func Click(draw func() Block, x, y int) tea.Cmd {
	targets = []func() tea.Cmd{nil}
	frame, does := draw(), targets
	if targets = nil; y < 0 || y >= len(frame) {
		return nil
	}
	line := frame[y]
	var around []int
	for _, at := range mark.FindAllStringSubmatchIndex(string(line), -1) {
		if line[:at[0]].Width() > x {
			break
		}
		if target, _ := strconv.Atoi(string(line[at[2]:at[3]])); target > 0 {
			around = append(around, target)
		} else {
			around = around[:len(around)-1]
		}
	}
	var cmds []tea.Cmd
	for _, target := range around {
		cmds = append(cmds, does[target]())
	}
	return tea.Batch(cmds...)
}
