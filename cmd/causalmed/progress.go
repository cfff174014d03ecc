package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	progressbar "github.com/charmbracelet/bubbles/progress"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"
	"golang.org/x/term"

	"causalmed/data/safetext"
)

// progress reports on standard error: a bar on a terminal, plain lines in a log.
type progress struct {
	mu  sync.Mutex
	out io.Writer
	// width is that of the terminal, or 0 in a log.
	width   int
	bar     progressbar.Model
	label   string
	updated time.Time
}

func newProgress() *progress {
	p := &progress{out: os.Stderr}
	if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && os.Getenv("TERM") != "dumb" {
		p.width = width
		// It keeps to ASCII, since the commands that show it have no --ascii.
		p.bar = progressbar.New(progressbar.WithWidth(25), progressbar.WithFillCharacters('#', '.'), progressbar.WithColorProfile(termenv.Ascii))
	}
	return p
}

// update shows how far, from 0 to 1, the labelled step is. Call it as often as you like.
func (p *progress) update(label string, fraction float64, detail string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	interval := 10 * time.Second
	if p.width > 0 {
		interval = 100 * time.Millisecond
	}
	if label == p.label && time.Since(p.updated) < interval {
		return
	}
	p.label, p.updated = label, time.Now()
	label, detail, fraction = safetext.Terminal(label), safetext.Terminal(detail), min(max(fraction, 0), 1)
	if p.width == 0 {
		fmt.Fprintln(p.out, strings.TrimSpace(fmt.Sprintf("%s: %.0f%%  %s", label, 100*fraction, detail)))
		return
	}
	line := label + " " + p.bar.ViewAs(fraction) + "  " + detail
	fmt.Fprint(p.out, "\r", ansi.Truncate(line, p.width-1, ""), ansi.EraseLineRight)
}

// println writes a line that stays.
func (p *progress) println(line string) {
	p.clear()
	fmt.Fprintln(p.out, safetext.Terminal(line))
}

// clear removes the bar.
func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.width > 0 {
		p.label = ""
		fmt.Fprint(p.out, "\r", ansi.EraseLineRight)
	}
}
