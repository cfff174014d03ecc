package tui

import (
	"errors"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/exp/golden"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"causalmed/core/folder"
	"causalmed/core/query"
	"causalmed/tui/session"
)

func explore(dirs ...string) (*driver, *fakeStore) {
	store := newFakeStore()
	return newDriver(store, opening(dirs...), small), store
}

// advance gives the live run more epochs.
func advance(store *fakeStore, epochs int) {
	l := store.find(liveRun)
	revision := l.Status.Revision
	*l = listing(liveRun, "causalmed", folder.Running, epochs)
	l.Status.Revision = revision + 1
}

func TestQuitAsksOnlyAboutARunningRun(t *testing.T) {
	d, _ := explore(finishedRun)
	assert.True(t, d.play("q").done)
	assert.Empty(t, d.farewell())

	d, store := explore(liveRun)
	assert.False(t, d.play("q esc").done)
	assert.True(t, d.play("ctrl+c ctrl+c").done)
	assert.Empty(t, store.calls)
	assert.Equal(t, "Training goes on. To come back:\n  causalmed explore /runs/live\n", d.farewell())

	d, store = explore(liveRun)
	assert.True(t, d.play("q s").done)
	assert.Equal(t, []string{"stop " + liveRun}, store.calls)
	assert.Contains(t, d.farewell(), "The run is stopped")
}

func TestAStopThatFailsDoesNotQuit(t *testing.T) {
	d, store := explore(liveRun)
	store.err = errors.New("the trainer has not answered")
	assert.False(t, d.play("q s").done)
	assert.Contains(t, d.text(), "the trainer has not answered")
}

func TestTheListStopsResumesAndOverlaysRuns(t *testing.T) {
	d, store := explore()
	d.play("S j j j R").beats(10)
	assert.Equal(t, []string{"stop " + liveRun, "resume " + deadRun}, store.calls)
	assert.Contains(t, d.text(), "○ stopped 13/30")
	assert.Contains(t, d.text(), "● running 7/30")

	d.play("space k space enter").beats(1)
	assert.Contains(t, d.text(), "run 2/2")
	d.play("r g enter").beats(1)
	assert.Len(t, d.session.Open, 1, "a run that was not open takes the others' place")
}

func TestAStopIsAcknowledgedAndListedAtOnce(t *testing.T) {
	d, _ := explore()
	assert.Contains(t, d.play("S").text(), "Stopped live.")
	assert.Contains(t, d.text(), "○ stopped 13/30")
}

func TestTheAtlasListsVisitsWithoutAnEarlierSearch(t *testing.T) {
	d, _ := explore(finishedRun)
	for range 2 {
		assert.Contains(t, d.play("v p / nothing enter").text(), "No visit matches")
		assert.NotContains(t, d.play("v a f").text(), "No visit matches")
	}
}

func TestALossOfBCEAloneShowsNoOtherPart(t *testing.T) {
	store := newFakeStore()
	status := &store.find(finishedRun).Status
	status.Steps = nil
	for i := range status.Epochs {
		status.Epochs[i].BCE, status.Epochs[i].Margin = status.Epochs[i].Loss, 3
	}
	text := newDriver(store, opening(finishedRun), small).text()
	assert.Contains(t, text, "BCE alone")
	assert.NotContains(t, text, "margin")
}

func TestAnIdleExplorerDoesNothing(t *testing.T) {
	d, store := explore(liveRun)
	d.play("v").View()
	for range 30 {
		d.send(beat{})
		for len(d.pending) > 0 {
			require.Nil(t, d.take(0))
		}
	}
	assert.NotEmpty(t, d.frame, "nothing was drawn again")
	assert.Equal(t, []string{"open " + liveRun}, store.calls)
}

func TestAVisitFollowsALiveRun(t *testing.T) {
	d, store := explore(liveRun)
	d.play("v j x 4 j")
	advance(store, 15)
	d.beats(1)
	assert.Contains(t, d.text(), "epoch 13", "it holds still for a moment")
	d.beats(10)
	assert.Contains(t, d.text(), "epoch 15")
	assert.Contains(t, d.text(), "WHAT-IF")
}

func TestAVisitOpensWhenTheFirstEpochEnds(t *testing.T) {
	d, store := explore(miningRun)
	assert.Contains(t, d.play("enter j j j enter 4").text(), "as soon as the first epoch ends")
	l := store.find(miningRun)
	*l = listing(miningRun, "causalmed", folder.Running, 1)
	l.Status.Revision = 2
	d.beats(1)
	assert.Contains(t, d.text(), "Patient 1413")
	assert.Contains(t, d.text(), "[4 Drugs]")
}

func TestNewScoresKeepTheSelectedVisit(t *testing.T) {
	d, store := explore(liveRun)
	selected := func() string { _, detail, _ := strings.Cut(d.text(), "─ Patient"); return detail[:20] }
	d.play("p left left j j j")
	before, screen := selected(), d.text()
	advance(store, 16)
	d.beats(11)
	assert.NotEqual(t, strings.Split(screen, "\n")[5:10], strings.Split(d.text(), "\n")[5:10])
	assert.Equal(t, before, selected())
}

func TestAnAnswerThatWasOvertakenIsDropped(t *testing.T) {
	d, _ := explore(finishedRun)
	d.play("v").hurry(",")
	require.Len(t, d.pending, 1)
	late := d.take(0)
	d.play(". .").send(late)
	d.settle()
	assert.Contains(t, d.text(), "visit 3 of 3")
}

func TestKeysTypedAheadOfTheAnswersLoseNothing(t *testing.T) {
	d, _ := explore(finishedRun)
	d.hurry("p/gout enter /1415 enter enter")
	d.settle()
	assert.Contains(t, d.text(), "Patient 1415 · test")

	d.hurry("wanaem enter 4")
	d.settle()
	assert.Equal(t, []query.Edit{{Code: anaemia.ID, Remove: true}}, d.session.Case.E.Query.Edits)
}

func TestWhatIfIsUndoneAndReset(t *testing.T) {
	d, _ := explore(finishedRun)
	c := &d.session.Case
	d.play("v").hurry("x x")
	d.settle()
	assert.Len(t, c.E.Query.Edits, 1, "a bounced key counts once")
	assert.Len(t, d.play("x x u").session.Case.E.Query.Edits, 2)
	assert.NotContains(t, d.play("U").text(), "WHAT-IF")

	assert.Contains(t, d.play("w gout enter").text(), "the model refuses gout")
	assert.Empty(t, c.Query.Edits, "an edit that failed is taken back")
}

func TestTheBudgetMovesAlongTheCurve(t *testing.T) {
	d, _ := explore(finishedRun)
	d.play("v 4").hurry("[ [")
	d.settle()
	assert.Contains(t, d.text(), "budget 0.02")
	assert.Contains(t, d.text(), "1 dropped: Opioids (× Sedatives)", "the dropped drug names its pair")
	assert.Contains(t, d.play("[ [ [").text(), "budget 0.00")
	assert.Nil(t, d.play("] ] ]").session.Case.E.Query.Budget)
}

func TestSaveWritesTheVisitWithItsReasons(t *testing.T) {
	d, store := explore(finishedRun)
	d.play("v").hurry("x")
	d.send(d.take(0))
	require.False(t, d.session.Case.E.HasReasons)
	d.hurry("s s")
	d.settle()
	assert.Contains(t, d.text(), "Saved visit.svg")
	assert.True(t, store.saved.HasReasons)
	assert.NotNil(t, store.saved.Before)

	store.err = errors.New("the folder is read-only")
	assert.Contains(t, d.play("s enter").text(), "the folder is read-only")
}

func TestTheOpenVisitSurvivesAChangeOfRun(t *testing.T) {
	d, _ := explore(finishedRun, baselineRun)
	d.play("p j j j j enter n")
	assert.Contains(t, d.text(), "Patient 1413 · test · visit 3 of 3")
	assert.Equal(t, "frequent", d.session.Case.E.Source.Model)
}

func TestTheAtlasLeadsOnAndBack(t *testing.T) {
	d, _ := explore(finishedRun)
	assert.Contains(t, d.play("v j a enter").text(), "Acid suppressants A02B")
	assert.Contains(t, d.play("esc f").text(), "with Gastrointestinal bleeding 578.9")
	assert.Contains(t, d.text(), "1 of 81")
	assert.Contains(t, d.play("esc").text(), "1 of 120")
}

func TestHeldOutPatientsStayFirstInAnyOrder(t *testing.T) {
	d, _ := explore(finishedRun)
	d.play("p")
	for range 7 {
		for _, key := range []string{"right", "o"} {
			rows := strings.Split(d.play(key).text(), "\n")[5:]
			assert.Equal(t, 12, slices.IndexFunc(rows, func(row string) bool { return strings.Contains(row, "training") }))
		}
	}
}

func TestTheMouseSelects(t *testing.T) {
	d := newDriver(newFakeStore(), opening(finishedRun), large)
	click := func(text string) {
		for y, line := range strings.Split(d.text(), "\n") {
			if before, _, found := strings.Cut(line, text); found {
				d.send(tea.MouseMsg{X: ansi.StringWidth(before), Y: y, Button: tea.MouseButtonLeft})
				d.settle()
				return
			}
		}
		t.Fatalf("%q is not on the screen", text)
	}
	click("Visit")
	click("Hypertension")
	assert.Equal(t, hypertension.ID, d.session.Case.Code)
	click("Intravenous fluids")
	assert.Equal(t, fluids.ID, d.session.Case.Drug)
	assert.Contains(t, d.text(), "[4 Drugs]")
	d.send(tea.MouseMsg{Button: tea.MouseButtonWheelDown})
	assert.Equal(t, opioids.ID, d.session.Case.Drug)
}

// TestTourWords holds the tour to what it says of two runs that differ.
func TestTourWords(t *testing.T) {
	var words strings.Builder
	for _, dir := range []string{finishedRun, baselineRun} {
		d := newDriver(newFakeStore(), Options{Runs: []string{dir}, Tour: true}, small)
		for d.tour != nil {
			for _, line := range d.tour.View(small.Width) {
				words.WriteString(string(line.In(0)) + "\n")
			}
			d.play("space")
		}
	}
	golden.RequireEqual(t, []byte(words.String()))
}

func TestTheTourComesBackToItsVisit(t *testing.T) {
	d := newDriver(newFakeStore(), Options{Runs: []string{finishedRun}, Tour: true}, small)
	d.play("space p j j j enter x space")
	assert.Equal(t, session.Compare, d.session.Screen)
	assert.Equal(t, query.Question{Visit: 1}, d.session.Case.E.Query)
	assert.Equal(t, anaemia.ID, d.session.Case.Code)
}
