package models

import (
	"math"

	"causalmed/data"
	"causalmed/train"
	"causalmed/train/autograd"
	"causalmed/train/kernel"
	"causalmed/train/nn"
)

// batch lays out some patients' records as matrix rows: one for each visit, and
// for each kind one for each code, all in the order of the histories.
type batch[F kernel.Float] struct {
	histories []train.History
	lengths   []int32 // visits of each patient
	// codes has a row for each code, which picks it from the vocabulary.
	codes [data.NumKinds]*kernel.Pattern[F]
	// sets has a row for each visit, which sums the rows of its codes.
	sets [data.NumKinds]*kernel.Pattern[F]
}

func newBatch[F kernel.Float](t *autograd.Tape[F], histories []train.History) batch[F] {
	b := batch[F]{histories: histories, lengths: t.Ints(len(histories))}
	for _, history := range histories {
		b.lengths = append(b.lengths, int32(len(history)))
	}
	for _, kind := range data.Kinds {
		codes, sets := t.Pattern(), t.Pattern()
		for visit := range b.visits {
			for _, code := range visit.Inputs[kind] {
				sets.Add(int32(codes.Rows()))
				codes.Pick(code)
			}
			sets.EndRow(1)
		}
		b.codes[kind], b.sets[kind] = codes, sets
	}
	return b
}

// visits yields every visit in order.
func (b *batch[F]) visits(yield func(*train.Visit) bool) {
	for _, history := range b.histories {
		for i := range history {
			if !yield(&history[i]) {
				return
			}
		}
	}
}

// multiHot has a row for each visit, which lists its codes in the vocabulary.
func (b *batch[F]) multiHot(t *autograd.Tape[F], kind data.Kind) *kernel.Pattern[F] {
	sets := t.Pattern()
	for visit := range b.visits {
		for _, code := range visit.Inputs[kind] {
			sets.Add(code)
		}
		sets.EndRow(1)
	}
	return sets
}

// groups sorts the codes of one kind by visit and role.
func (b *batch[F]) groups(t *autograd.Tape[F], kind data.Kind) nn.Groups[F] {
	groups := nn.NewGroups(t)
	for visit := range b.visits {
		groups.AddVisit(visit.Roles[kind], visit.Off.Has(train.DSA))
	}
	return groups
}

// newHead returns a layer from features to drug logits, whose bias starts at
// each drug's base rate.
func newHead[F kernel.Float](params *autograd.Params[F], features int, task *train.Task) nn.Linear[F] {
	head := nn.NewLinear(params, "head", features, task.Sizes[data.Medication])
	for drug, rate := range baseRates(task) {
		head.Bias.Data[drug] = F(logit(rate))
	}
	return head
}

func logit(p float64) float64 { return math.Log(p / (1 - p)) }

// drugCounts counts the training visits that have each drug.
func drugCounts(task *train.Task) []float64 {
	counts := make([]float64, task.Sizes[data.Medication])
	for _, visit := range train.Labelled(task.Train...) {
		for _, drug := range visit.Prescribed {
			counts[drug]++
		}
	}
	return counts
}

// baseRates returns each drug's share of the training visits, kept clear of 0 and 1.
func baseRates(task *train.Task) []float64 {
	rates, visits := drugCounts(task), float64(train.CountLabelled(task.Train...))
	for drug, count := range rates {
		rates[drug] = (count + 0.5) / (visits + 1)
	}
	return rates
}

// taken is [visits × drugs], with a 1 for each drug of the previous visit.
func (b *batch[F]) taken(t *autograd.Tape[F], drugs int) *autograd.Value[F] {
	taken, row := t.Zeros(b.sets[0].Rows(), drugs), 0
	for visit := range b.visits {
		for _, drug := range visit.PreviousDrugs() {
			taken.Row(row)[drug] = 1
		}
		row++
	}
	return taken
}

// timesRow multiplies each row of x by a parameter of one row.
func timesRow[F kernel.Float](t *autograd.Tape[F], p *autograd.Param[F], x *autograd.Value[F]) *autograd.Value[F] {
	return t.Mul(x, repeat(t, p, x.Rows))
}

// repeat returns a parameter of one row, so many times over.
func repeat[F kernel.Float](t *autograd.Tape[F], p *autograd.Param[F], rows int) *autograd.Value[F] {
	first := t.Pattern()
	for range rows {
		first.Pick(0)
	}
	return t.Gather(t.Use(p), first)
}
