package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"causalmed/core/runtest"
	"causalmed/core/settings"
	"causalmed/data/records"
	"causalmed/data/reference"
	"causalmed/tui/ui"
)

// benchmarkKeys draws the screen after each of some keys in turn.
func benchmarkKeys(b *testing.B, d *driver, keys ...string) {
	for i := 0; b.Loop(); i++ {
		d.play(keys[i%len(keys)]).View()
	}
}

// BenchmarkPlanted works at 160 x 48, on the held-out visit with the most diagnoses.
func BenchmarkPlanted(b *testing.B) {
	cohort, err := records.Load(reference.Path(b, "data/cohorts/planted-6k"))
	require.NoError(b, err)
	s := settings.Default()
	s.Epochs = 2
	dir := runtest.Trained(b, cohort, s).Dir
	largest := func() *driver { return newDriver(newTrainers(), opening(dir), large).play("p right right right enter") }

	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			d := newDriver(newTrainers(), opening(dir), large)
			d.hurry("v")
			d.await(func() bool { return d.session.Case.E != nil })
		}
	})
	for _, screen := range [][2]string{{"patients", "p"}, {"graph", "1"}, {"relations", "3"}, {"drugs", "4"}, {"compare", "c"}, {"atlas", "a"}} {
		b.Run("key/"+screen[0], func(b *testing.B) { benchmarkKeys(b, largest().play(screen[1]), "down", "up") })
	}
	// Nothing of the last frame is remembered, as at a turn to another screen.
	b.Run("first-frame", func(b *testing.B) {
		d := largest().play("c")
		for b.Loop() {
			ui.UseColour(true)
			d.play("down")
		}
	})
	b.Run("what-if", func(b *testing.B) {
		d := largest()
		for b.Loop() {
			d.hurry("x")
			d.await(func() bool { return d.session.Case.E.Before != nil })
			b.StopTimer()
			d.play("u")
			b.StartTimer()
		}
	})
}

// await does pending work until a condition holds, and then draws the screen.
func (d *driver) await(condition func() bool) {
	for !condition() {
		d.send(d.take(0))
	}
	d.View()
}

func BenchmarkManyPatients(b *testing.B) {
	d := newDriver(newTrainers(), opening(runtest.Trained(b, runtest.Cohort(b, 63_500), runtest.Settings("frequent")).Dir), large).play("p")
	b.Run("key", func(b *testing.B) { benchmarkKeys(b, d, "pgdown") })
	b.Run("audit", func(b *testing.B) {
		for b.Loop() {
			fresh := newDriver(newTrainers(), opening(d.session.Explored.Dir), large)
			fresh.hurry("A")
			fresh.await(func() bool { return strings.Contains(fresh.frame, "Findings") })
		}
	})
	b.Run("sort", func(b *testing.B) { benchmarkKeys(b, d.play("left left"), "o") })
}

func BenchmarkHundredRuns(b *testing.B) {
	var dirs []string
	for i := range 100 {
		dirs = append(dirs, filepath.Join(b.TempDir(), fmt.Sprint("run-", i)))
		require.NoError(b, os.CopyFS(dirs[i], os.DirFS(teachingRun)))
	}
	benchmarkKeys(b, newDriver(newTrainers(), opening(dirs...), large), "down")
}
