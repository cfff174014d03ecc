package explain

import (
	"cmp"
	"context"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"causalmed/core/query"
	"causalmed/core/settings"
	"causalmed/data"
	"causalmed/train"
)

// Reason is how far one input moved a drug's score: the score, less the score
// that the model gives when the input is removed and the graph searched again.
type Reason struct {
	query.Term
	Shift float64
}

// LeastShift is the smallest move of a score or a weight that is worth showing.
const LeastShift = 0.005

// Moves returns the reasons that are worth showing, largest first.
func (d Drug) Moves() []Reason {
	return Keep(d.Reasons, func(r Reason) bool { return math.Abs(r.Shift) >= LeastShift })
}

// WithReasons returns a copy of e in which every drug has its reasons. Each is
// exactly the what-if of removing one input, so the explorer can check it.
func WithReasons(ctx context.Context, r *query.Run, e *Explanation) (*Explanation, error) {
	inputs := slices.DeleteFunc(slices.Concat(e.Nodes[:]...), func(node Node) bool { return node.Unseen })
	rec, without := recordOf(r, e.Query), make([][]float32, len(inputs))
	var group errgroup.Group
	group.SetLimit(settings.Threads(0))
	for i, input := range inputs {
		group.Go(func() error {
			if ctx.Err() == nil {
				history := rec.edited(query.Edit{Code: input.ID, Remove: true}).history()[:rec.at+1]
				without[i] = r.Model.Predict([]train.History{history})[rec.at].Scores
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	next := *e
	next.Drugs, next.HasReasons = slices.Clone(e.Drugs), true
	for d := range next.Drugs {
		drug := &next.Drugs[d]
		if drug.Unseen {
			continue
		}
		drug.Reasons = make([]Reason, len(inputs))
		for i, input := range inputs {
			drug.Reasons[i] = Reason{input.Term, drug.Score - float64(without[i][drug.ID.Index])}
		}
		slices.SortStableFunc(drug.Reasons, func(a, b Reason) int { return cmp.Compare(math.Abs(b.Shift), math.Abs(a.Shift)) })
	}
	return &next, nil
}

// StabilityRounds is how often WithStability resamples the training patients.
const StabilityRounds = 100

// WithStability returns a copy of e in which every edge says how often it is
// found again among resampled training patients.
func WithStability(ctx context.Context, r *query.Run, e *Explanation) (*Explanation, error) {
	next, rec := *e, recordOf(r, e.Query)
	next.Edges, next.HasStability = slices.Clone(e.Edges), true
	for amongDrugs, visit := range map[bool]*data.Visit{false: rec.withoutDrugs(), true: &rec.previous.Visit} {
		found, err := r.Search().Stability(ctx, visit, StabilityRounds, r.Manifest.Settings.Seed)
		if err != nil {
			return nil, err
		}
		for _, stable := range found {
			at := slices.IndexFunc(next.Edges, func(edge Edge) bool { return edge.Edge == stable.Edge })
			if at >= 0 && amongDrugs == (stable.To.Kind == data.Medication) {
				next.Edges[at].Present, next.Edges[at].SameDirection = stable.Present, stable.SameDirection
			}
		}
	}
	return &next, nil
}
