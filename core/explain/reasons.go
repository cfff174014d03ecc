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
	Shift  float64
	Stated Stated
}

// LeastShift is the smallest move of a score or a weight that is worth showing.
const LeastShift = 0.005

// Moves returns the reasons that are worth showing, largest first.
func (d Drug) Moves() []Reason {
	return Keep(d.Reasons, func(r Reason) bool { return math.Abs(r.Shift) >= LeastShift })
}

// WithReasons returns a copy of e in which every drug has its reasons, and so its
// basis. Each is exactly the what-if of removing one input, so the explorer can check it.
func WithReasons(ctx context.Context, r *query.Run, e *Explanation) (*Explanation, error) {
	rec, err := recordOf(r, e.Query)
	if err != nil {
		return nil, err
	}
	inputs := Keep(rec.seen(), func(data.Code) bool { return !e.Source.Given })
	without := make([][]float32, len(inputs))
	if err := inParallel(ctx, len(inputs), func(i int) { without[i] = rec.scoresWithout(inputs[i : i+1])[0] }); err != nil {
		return nil, err
	}

	next, terms := *e, Each(inputs, rec.term)
	next.Drugs, next.HasReasons = slices.Clone(e.Drugs), true
	for d := range next.Drugs {
		drug := &next.Drugs[d]
		if drug.Unseen {
			continue
		}
		drug.Reasons = make([]Reason, len(inputs))
		for i, term := range terms {
			drug.Reasons[i] = Reason{term, drug.Score - float64(without[i][drug.ID.Index]), drug.Stated(term.ID)}
		}
		slices.SortStableFunc(drug.Reasons, func(a, b Reason) int { return cmp.Compare(math.Abs(b.Shift), math.Abs(a.Shift)) })
		next.judgeBasis(drug)
	}
	return &next, nil
}

// scoresWithout returns the visit's scores without each of some inputs, from one pass where it can.
func (rec record) scoresWithout(inputs []data.Code) [][]float32 {
	records := Each(inputs, func(input data.Code) record { return rec.edited(query.Edit{Code: input, Remove: true}) })
	if rec.off != 0 {
		return Each(records, func(edited record) []float32 { return edited.trace().Scores })
	}
	if len(inputs) == 0 {
		return nil
	}
	length := rec.at + 1
	predictions := rec.run.Model.Predict(Each(records, func(edited record) train.History { return edited.history()[:length] }))
	scores := make([][]float32, len(inputs))
	for i := range scores {
		scores[i] = predictions[i*length+rec.at].Scores
	}
	return scores
}

func inParallel(ctx context.Context, jobs int, do func(job int)) error {
	var group errgroup.Group
	group.SetLimit(settings.Threads(0))
	for job := range jobs {
		group.Go(func() error {
			if ctx.Err() == nil {
				do(job)
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// StabilityRounds is how often WithStability resamples the training patients.
const StabilityRounds = 100

// WithStability returns a copy of e in which every edge says how often it is
// found again among resampled training patients.
func WithStability(ctx context.Context, r *query.Run, e *Explanation) (*Explanation, error) {
	rec, err := recordOf(r, e.Query)
	if err != nil {
		return nil, err
	}
	next := *e
	next.Edges, next.HasStability = slices.Clone(e.Edges), true
	for amongDrugs, visit := range map[bool]*data.Visit{false: rec.withoutDrugs(), true: &rec.previous.Visit} {
		found, err := rec.search.Stability(ctx, visit, StabilityRounds, r.Manifest.Settings.Seed)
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
