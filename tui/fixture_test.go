package tui

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"causalmed/core/explain"
	"causalmed/core/folder"
	"causalmed/core/query"
	"causalmed/core/report"
	"causalmed/core/settings"
	"causalmed/data"
	"causalmed/train/metrics"
	"causalmed/tui/session"
)

// The fixtures stand in for core, so that a view changes only when the explorer does.
// Their numbers are made up.

const (
	finishedRun = "/runs/teaching"
	liveRun     = "/runs/live"
	deadRun     = "/runs/dead"
	miningRun   = "/runs/mining"
	baselineRun = "/runs/frequent"
)

// fakeStore records what it is asked to do.
type fakeStore struct {
	listings []folder.Listing
	// visits is the length of the table of visits.
	visits int
	calls  []string
	saved  *explain.Explanation
	// err fails every call that changes something.
	err error
}

func newFakeStore() *fakeStore {
	dead, mining := listing(deadRun, "cooccurrence", folder.Dead, 7), listing(miningRun, "causalmed", folder.Running, 0)
	dead.Status.Error = "no space left on \x1b[31mdevice"
	mining.Status.Stage, mining.Status.Done, mining.Status.Total = folder.Discovery, 1200, 4800
	baseline := listing(baselineRun, "frequent", folder.Finished, 1)
	baseline.Status.PlannedEpochs, baseline.Status.Steps, baseline.Status.Epochs[0].Loss = 1, nil, 0
	return &fakeStore{visits: 120, listings: []folder.Listing{
		listing(liveRun, "causalmed", folder.Running, 13), mining, listing(finishedRun, "causalmed", folder.Finished, 30), dead, baseline,
		{Dir: "/runs/newer", Err: errors.New("/runs/newer has run format 9: upgrade causalmed to open it")},
	}}
}

func listing(dir, model string, state folder.State, epochs int) folder.Listing {
	l := folder.Listing{
		Dir:      dir,
		Manifest: folder.Manifest{Format: 1, Created: time.Date(2026, 3, 4, 9, 30, 0, 0, time.UTC), Settings: settings.Default()},
	}
	l.Manifest.Settings.Model, l.Manifest.Settings.Seed = model, 1
	l.Manifest.Settings.Loss.Beta, l.Manifest.Settings.Loss.DDITarget = 0.95, 0.06
	l.Manifest.Cohort = folder.CohortInfo{About: data.About{Title: "teaching cohort", Synthetic: true}, Patients: 2000, Visits: 4800, HasDDI: true}
	l.Status = folder.Status{
		Revision:      1,
		State:         state,
		Stage:         folder.Training,
		Done:          100 * epochs,
		Total:         3000,
		PlannedEpochs: 30,
		Best:          min(epochs, 24),
	}
	if state == folder.Running {
		l.Status.Remaining = 95 * time.Second
	}
	// fall goes from 1 towards 0, with a wobble, at a pace that differs between runs.
	fall := func(tenths int) float64 {
		return float64(300*len(dir))/float64(300*len(dir)+97*tenths) + float64(tenths*7%11)/503
	}
	for tenths := 1; tenths <= 10*epochs; tenths++ {
		f := fall(tenths)
		l.Status.Steps = append(
			l.Status.Steps,
			folder.Step{
				At:     float64(tenths) / 10,
				Loss:   (f + 0.3) / 2.1,
				BCE:    (f + 0.6) / 3.1,
				Margin: (f + 0.7) * 2.9,
				DDI:    0.003,
				Alpha:  (f + 1.4) / 2.6,
			},
		)
		if tenths%10 == 0 {
			epoch := folder.Epoch{Number: tenths / 10, Seconds: 3}
			epoch.Loss, epoch.TrainJaccard = f, (1.5-f)/2.3
			epoch.Validation = metrics.Summary{Jaccard: (1.9 - f) / 3.4, DDIRate: (2.4 - f) / 31, TrueDDIRate: 0.0791}
			l.Status.Epochs = append(l.Status.Epochs, epoch)
		}
	}
	if state == folder.Finished {
		l.Status.Test = &folder.Evaluation{
			Patients: 333,
			HasDDI:   true,
			Summary:  metrics.Summary{Jaccard: 0.512, F1: 0.664, PRAUC: 0.771, DDIRate: 0.066, TrueDDIRate: 0.075, AvgMeds: 8.3},
		}
		l.Status.Test.Bootstrap.Deviation = metrics.Summary{
			Jaccard:     0.009,
			F1:          0.008,
			PRAUC:       0.007,
			DDIRate:     0.001,
			TrueDDIRate: 0.002,
			AvgMeds:     0.2,
		}
	}
	return l
}

func (f *fakeStore) find(dir string) *folder.Listing {
	return &f.listings[slices.IndexFunc(f.listings, func(l folder.Listing) bool { return l.Dir == dir })]
}

func (f *fakeStore) List() ([]folder.Listing, error) { return slices.Clone(f.listings), nil }

func (f *fakeStore) Follow(dir string) func() folder.Listing {
	return func() folder.Listing { return *f.find(dir) }
}

func (f *fakeStore) Open(dir string) (session.Run, error) {
	f.calls = append(f.calls, "open "+dir)
	l := f.find(dir)
	return &fakeRun{f, dir, l.Manifest.Settings.Model, l.Status.Best, l.Status.State == folder.Finished}, nil
}

func (f *fakeStore) set(call, dir string, state folder.State) error {
	if f.calls = append(f.calls, call+" "+dir); f.err == nil {
		status := &f.find(dir).Status
		status.State, status.Error, status.Revision = state, "", status.Revision+1
	}
	return f.err
}

func (f *fakeStore) Stop(dir string) error   { return f.set("stop", dir, folder.Stopped) }
func (f *fakeStore) Resume(dir string) error { return f.set("resume", dir, folder.Running) }

func (f *fakeStore) Save(e *explain.Explanation, format report.Format) (string, error) {
	f.saved = e
	return "visit." + string(format), f.err
}

type fakeRun struct {
	store      *fakeStore
	dir, model string
	epoch      int
	final      bool
}

func (r *fakeRun) Ready() bool { return r.epoch > 0 }

func (r *fakeRun) Refresh() (session.Run, error) {
	if r.store.find(r.dir).Status.Best == r.epoch {
		return r, nil
	}
	return r.store.Open(r.dir)
}

func (r *fakeRun) Diagnoses(q query.Question) []query.Term {
	return []query.Term{enteritis, bleeding, anaemia, hypertension}[q.Patient%3:]
}

func (r *fakeRun) Matched(q query.Question, text string) []query.Term {
	return slices.DeleteFunc(r.Diagnoses(q), func(t query.Term) bool { return !matches(t, text) })
}

func (r *fakeRun) Rows() []query.Row {
	rows := make([]query.Row, r.store.visits)
	for i := range rows {
		q := query.Question{Patient: i / 3, Visit: (i + 1) % 3}
		rows[i] = query.Row{
			Query: q, Patient: strconv.Itoa(1412 + q.Patient), Visit: strconv.Itoa(q.Visit + 1), Of: 3, Featured: i == 0,
			Split: []data.Split{data.Test, data.Validation, data.Train}[min(i/6, 2)], Sizes: [...]int{7 + i*5%9, i % 4, 6 + i*7%11},
		}
	}
	return rows
}

func (r *fakeRun) ScoredRows(context.Context) ([]query.Row, error) {
	rows := r.Rows()
	for i := range rows {
		rows[i].Scored, rows[i].Jaccard, rows[i].Interactions = true, float64(20+(i*37+r.epoch*i)%70)/100, i*3%5
	}
	return rows, nil
}

func matches(term query.Term, text string) bool {
	return strings.Contains(strings.ToLower(term.Name+" "+term.Code), text)
}

func (r *fakeRun) Filter(rows []query.Row, text string) []query.Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row query.Row) bool {
		return row.Patient != text && !slices.ContainsFunc(r.Diagnoses(row.Query), func(t query.Term) bool { return matches(t, text) })
	})
}

func (r *fakeRun) Having(rows []query.Row, code data.Code) []query.Row {
	return r.Filter(rows, termOf(code).Code)
}

func (r *fakeRun) Codes(text string) []query.Match {
	var found []query.Match
	for i, term := range allTerms {
		if matches(term, text) {
			found = append(found, query.Match{Term: term, Visits: 400 - 13*i})
		}
	}
	return found
}

func (r *fakeRun) Locate(patient, visit string) (query.Question, error) {
	p, _ := strconv.Atoi(patient)
	v, err := strconv.Atoi(visit)
	return query.Question{Patient: p - 1412, Visit: v - 1}, err
}

func (r *fakeRun) TradeOff(context.Context) (query.TradeOff, error) {
	return query.TradeOff{
		Points: []query.TradeOffPoint{
			{Jaccard: 0.431},
			{Budget: 0.02, DDIRate: 0.019, Jaccard: 0.483},
			{Budget: 0.04, DDIRate: 0.039, Jaccard: 0.507},
		},
		Unbudgeted:  query.TradeOffPoint{Budget: 1, DDIRate: 0.066, Jaccard: 0.518},
		TrueDDIRate: 0.079,
	}, nil
}
