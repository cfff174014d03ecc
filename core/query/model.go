package query

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"causalmed/causal"
	"causalmed/core/folder"
	"causalmed/core/store"
	"causalmed/data"
	"causalmed/train"
	"causalmed/train/models"
)

func (r *Run) loadModel(weights store.Weights) (err error) {
	r.Epoch, r.budgets = r.Manifest.Best.Number, r.newBudgets()
	if r.Model, err = models.New(r.Manifest.Settings.Training, r.Task()); err != nil {
		return err
	}
	if err := weights.CopyInto(r.Model.Tensors()); err != nil {
		return fmt.Errorf("%s: %w", filepath.Join(r.Dir, folder.CheckpointFile(r.Epoch)), err)
	}
	return nil
}

// Weights reads an epoch's checkpoint.
func (r *Run) Weights(epoch int) (store.Weights, error) {
	return folder.Load(&r.Manifest, r.Dir, folder.CheckpointFile(epoch), store.DecodeWeights)
}

// Traits are those of the run's model.
func (r *Run) Traits() models.Traits { return models.TraitsOf(r.Manifest.Settings.Model) }

// Task describes the problem without its patients.
func (r *Run) Task() *train.Task {
	task := &train.Task{DDI: r.Cohort.DDI, Effects: r.Effects}
	for kind, vocab := range r.Cohort.Vocab {
		task.Sizes[kind] = vocab.Known
	}
	for _, drug := range r.Cohort.Vocab[data.Medication].Codes {
		task.Molecules, task.Substructures = append(task.Molecules, r.Cohort.Molecules[drug]), append(task.Substructures, r.Cohort.Substructures[drug])
	}
	return task
}

// Histories returns the patients' records as the model reads them.
func (r *Run) Histories(patients []int) []train.History {
	histories := make([]train.History, 0, len(patients))
	for some := range Parallel(context.Background(), slices.Chunk(patients, 8*patientsToAJob), func(patients []int) (some []train.History) {
		for _, patient := range patients {
			some = append(some, r.History(patient, r.Graphs(patient)))
		}
		return some
	}) {
		histories = append(histories, some...)
	}
	return histories
}

// History returns one patient's record as the model reads it, given a graph for each visit.
func (r *Run) History(patient int, graphs []causal.Graph) train.History {
	history := train.NewHistory(r.Cohort, r.Cohort.Patients[patient].Visits, graphs)
	for t := range history {
		visit := &history[t]
		visit.HistoryOnly = visit.HistoryOnly && r.Manifest.Settings.Effects.VisitsWithoutDrugs != "count"
		if r.Given != nil {
			visit.Given = r.Given[patient][t]
			visit.HistoryOnly = visit.HistoryOnly || visit.Given == nil
		}
	}
	if r.Cohort.Patients[patient].Split == data.Train {
		history.Enrol()
	}
	return history
}
