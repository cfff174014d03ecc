package run

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"causalmed/causal"
	"causalmed/data"
	"causalmed/data/records"
	"causalmed/train"
)

// Prediction is the model's answer for one visit.
type Prediction struct {
	// Patient and Visit are positions in the cohort.
	Patient, Visit int
	// Scores has an entry for each known drug.
	Scores      []float32
	Recommended []int32
}

// predictionBatch bounds the scores held at once, in patients.
const predictionBatch = 1024

// Predict hands each visit of the given patients to use, in order.
func (r *Run) Predict(ctx context.Context, patients []int, policy train.Policy, use func(Prediction) error) error {
	for batch := range slices.Chunk(patients, predictionBatch) {
		scores, err := train.ScoreAll(ctx, r.Model, r.Histories(batch), Threads(0))
		if err != nil {
			return err
		}
		for _, patient := range batch {
			for visit := range r.Cohort.Patients[patient].Visits {
				if err := use(Prediction{patient, visit, scores[0], policy.Choose(scores[0], r.Cohort.DDI)}); err != nil {
					return err
				}
				scores = scores[1:]
			}
		}
	}
	return nil
}

// WithNewPatients returns a snapshot whose only patients are those of another
// cohort, marked data.New, with their graphs discovered from this run's counts.
func (r *Run) WithNewPatients(ctx context.Context, cohort *data.Cohort) (*Run, error) {
	if err := r.CheckReady(); err != nil {
		return nil, err
	}
	next := *r
	next.trained, next.Cohort = r, records.Align(cohort, r.Cohort)
	next.Graphs = make([][]causal.Graph, len(cohort.Patients))
	var group errgroup.Group
	group.SetLimit(Threads(0))
	for i, patient := range next.Cohort.Patients {
		group.Go(func() error {
			for j := 0; j < len(patient.Visits) && ctx.Err() == nil; j++ {
				next.Graphs[i] = append(next.Graphs[i], r.Counts().Discover(&patient.Visits[j]))
			}
			return ctx.Err()
		})
	}
	return &next, group.Wait()
}
