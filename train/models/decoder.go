package models

import (
	"cmp"
	"math"
	"slices"

	"causalmed/data"
	"causalmed/train"
	"causalmed/train/autograd"
	"causalmed/train/kernel"
)

// decoderNet names a visit's drugs one after another.
type decoderNet[F kernel.Float] interface {
	Params() *autograd.Params[F]
	// loss is train.Learner's.
	loss(t *autograd.Tape[F], histories []train.History) train.Tally
	// decode answers for each visit. Its steps run on the second tape, which it may restart.
	decode(t, steps *autograd.Tape[F], histories []train.History) []decoded[F]
}

// decoded is a visit's drugs in order of choice, and a score in [0, 1] for each drug.
type decoded[F kernel.Float] struct {
	set    []int32
	scores []F
}

// decoder makes a decoderNet a Model and a Learner.
type decoder struct {
	decoderNet[float32]
	recipe train.Recipe
}

func (d decoder) Tensors() []train.Tensor { return train.TensorsOf(d.Params()) }
func (d decoder) Recipe() train.Recipe    { return d.recipe }

func (d decoder) Loss(t *autograd.Tape[float32], histories []train.History) train.Tally {
	return d.loss(t, histories)
}

func (d decoder) Predict(histories []train.History) []train.Prediction {
	return train.InferEach(histories, func(t *autograd.Tape[float32], pass []train.History) (predictions []train.Prediction) {
		train.Infer(func(steps *autograd.Tape[float32]) {
			for _, visit := range d.decode(t, steps, pass) {
				set := append([]int32{}, visit.set...)
				slices.Sort(set)
				predictions = append(predictions, train.Prediction{Scores: visit.scores, Set: set})
			}
		})
		return predictions
	})
}

// tokens are the drugs, then start and end.
type tokens struct {
	start, end int32
	counts     []float64 // of each drug's training visits
}

func newTokens(task *train.Task) tokens {
	drugs := int32(task.Sizes[data.Medication])
	return tokens{drugs, drugs + 1, drugCounts(task)}
}

func (k *tokens) size() int { return int(k.end) + 1 }

// lesson lays out the labels for teacher forcing, with a row for each token to be named.
type lesson[F kernel.Float] struct {
	inputs  *kernel.Pattern[F] // picks the token before
	targets []int32
	lengths []int32 // rows of each visit: none if it has no label
}

// newLesson orders each visit's known drugs rarest first, and then has it end.
func newLesson[F kernel.Float](t *autograd.Tape[F], b *batch[F], k *tokens) lesson[F] {
	l := lesson[F]{inputs: t.Pattern(), lengths: t.Ints(b.sets[0].Rows())}
	for visit := range b.visits {
		first := len(l.targets)
		if !visit.HistoryOnly {
			known, _ := slices.BinarySearch(visit.Prescribed, k.start)
			l.targets = append(l.targets, visit.Prescribed[:known]...)
			slices.SortStableFunc(l.targets[first:], func(a, b int32) int { return cmp.Compare(k.counts[a], k.counts[b]) })
			l.inputs.Pick(k.start)
			for _, drug := range l.targets[first:] {
				l.inputs.Pick(drug)
			}
			l.targets = append(l.targets, k.end)
		}
		l.lengths = append(l.lengths, int32(len(l.targets)-first))
	}
	return l
}

// surprise adds −ln π of the targets to the tape. It counts each token, or with
// perVisit each visit, as the mean of its tokens.
func (l *lesson[F]) surprise(t *autograd.Tape[F], pi *autograd.Value[F], perVisit bool) (tally train.Tally) {
	grad, row := t.Grad(pi), 0
	for _, length := range l.lengths {
		count := int(length)
		if perVisit {
			count = min(count, 1)
		}
		for range length {
			cell, weight := row*pi.Cols+int(l.targets[row]), F(count)/F(length)
			tally.Loss -= float64(weight) * math.Log(float64(pi.Data[cell]))
			grad[cell] -= weight / pi.Data[cell]
			row++
		}
		tally.Count += count
	}
	t.Loss, tally.Alpha = t.Loss+tally.Loss, float64(tally.Count)
	return tally
}
