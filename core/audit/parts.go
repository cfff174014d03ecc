package audit

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"causalmed/core/settings"
	"causalmed/train"
	"causalmed/train/metrics"
	"causalmed/train/models"
)

// Part says what switching a part of the model off changes, as `explain --without` does for one visit.
type Part struct {
	Name string `json:"part"`
	// Visits were tried, and Changed of them got another set.
	Visits  int `json:"visits"`
	Changed int `json:"changed"`
	// Gap is their Jaccard without the part, less that with it.
	Gap float64 `json:"jaccard_gap"`

	title    string
	interval Interval
	tried    visits
	changes  trait
}

var parts = []struct {
	name, title string
	off         train.Parts
}{{"dsa", "DSA", train.DSA}, {"rgcn", "the RGCN", train.RGCN}, {"history", "the history", train.Past}}

// mostSteps bounds the work for a part. A visit takes a step for itself and one for each before it.
const mostSteps = 8000

// WithParts returns a copy that also has Parts. It runs the model again for each
// visit and part, so of many visits it tries an even sample.
func (a *Audit) WithParts(ctx context.Context) (*Audit, error) {
	steps := 0
	for _, v := range a.chosen {
		steps += v.Query.Visit + 1
	}
	var tried visits
	for i := 0; i < len(a.chosen); i += (steps + mostSteps - 1) / mostSteps {
		tried = append(tried, a.chosen[i])
	}
	next := *a
	next.Parts = []Part{}
	for _, part := range parts {
		if !models.TraitsOf(a.run.Manifest.Settings.Model).Parts.Has(part.off) {
			continue
		}
		sets, err := a.setsWithout(ctx, tried, part.off)
		if err != nil {
			return nil, err
		}
		changes := func(v *visit) bool { return !slices.Equal(sets[v], v.Recommended) }
		gap := tried.estimate(func(v *visit) float64 { return metrics.Jaccard(sets[v], v.prescribed()) - v.Jaccard })
		next.Parts = append(next.Parts, Part{part.name, len(tried), len(tried.with(changes)), gap.mean, part.title, gap.interval(-1), tried, changes})
	}
	return &next, nil
}

func (s *Scores) setsWithout(ctx context.Context, tried visits, off train.Parts) (map[*visit][]int32, error) {
	found := make([][]int32, len(tried))
	var group errgroup.Group
	group.SetLimit(settings.Threads(0))
	rest := found
	for own := range tried.byPatient {
		sets := rest[:len(own)]
		rest = rest[len(own):]
		group.Go(func() error {
			history := s.run.Histories([]int{own[0].Query.Patient})[0]
			for i := 0; i < len(own) && ctx.Err() == nil; i++ {
				t := own[i].Query.Visit
				sets[i] = s.policy.Choose(train.TraceWithout(s.run.Model, history[:t+1], t, off).Prediction, s.run.Cohort.DDI)
			}
			return ctx.Err()
		})
	}
	err := group.Wait()
	sets := make(map[*visit][]int32, len(tried))
	for i, v := range tried {
		sets[v] = found[i]
	}
	return sets, err
}
