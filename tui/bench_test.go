package tui

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"causalmed/core/folder"
	"causalmed/core/runtest"
	"causalmed/core/settings"
	"causalmed/data/records"
	"causalmed/data/reference"
)

// benchmarkKeys draws the screen after each of some keys in turn.
func benchmarkKeys(b *testing.B, d *driver, keys ...string) {
	for i := 0; b.Loop(); i++ {
		d.play(keys[i%len(keys)]).View()
	}
}

// BenchmarkPlanted works at 160 x 48, on the held-out visit with the most diagnoses.
func BenchmarkPlanted(b *testing.B) {
	cohort, _, err := records.Read(reference.Path(b, "data/cohorts/planted-6k"))
	require.NoError(b, err)
	s := settings.Default()
	s.Epochs = 2
	dir := runtest.Trained(b, cohort, s).Dir
	largest := func() *driver { return newDriver(sandbox{}, opening(dir), large).play("p right right right enter") }

	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			d := newDriver(sandbox{}, opening(dir), large)
			d.hurry("v")
			d.await(func() bool { return d.session.Case.E != nil })
		}
	})
	for _, screen := range [][2]string{{"patients", "p"}, {"graph", "1"}, {"relations", "3"}, {"drugs", "4"}, {"compare", "c"}, {"atlas", "a"}} {
		b.Run("key/"+screen[0], func(b *testing.B) { benchmarkKeys(b, largest().play(screen[1]), "down", "up") })
	}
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

func BenchmarkManyVisits(b *testing.B) {
	store := newFakeStore()
	store.visits = 160_000
	d := newDriver(store, opening(finishedRun), large).play("p")
	b.Run("key", func(b *testing.B) { benchmarkKeys(b, d, "down") })
	b.Run("sort", func(b *testing.B) { benchmarkKeys(b, d.play("left left"), "o") })
}

func BenchmarkHundredRuns(b *testing.B) {
	store := newFakeStore()
	var dirs []string
	for i := range 100 {
		dirs = append(dirs, fmt.Sprintf("/study/%0*d", 2+i%9, i))
		store.listings = append(store.listings, listing(dirs[i], "causalmed", folder.Finished, 50))
	}
	benchmarkKeys(b, newDriver(store, opening(dirs...), large), "down")
}
