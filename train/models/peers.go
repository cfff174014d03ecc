package models

import (
	"math"
	"slices"

	"causalmed/data"
	"causalmed/train"
	"causalmed/train/autograd"
	"causalmed/train/kernel"
)

// peers tells what was prescribed at the training visits that share a code with
// a visit. It keeps counts by code, so it stores no record and searches none.
type peers[F kernel.Float] struct {
	// counts has a row for each code: its visits with each drug, then all its visits.
	counts [len(causes)][]F
	// base is each drug's share of the visits.
	base []F
}

func newPeers[F kernel.Float](task *train.Task) peers[F] {
	var p peers[F]
	for _, rate := range baseRates(task) {
		p.base = append(p.base, F(rate))
	}
	width := len(p.base) + 1
	for _, kind := range causes {
		p.counts[kind] = make([]F, task.Sizes[kind]*width)
		for _, visit := range train.Labelled(task.Train...) {
			for _, code := range visit.Inputs[kind] {
				tally(p.counts[kind][int(code)*width:][:width], visit, 1)
			}
		}
	}
	return p
}

// peerTensors lists the counts, which are saved with the weights.
func peerTensors(p peers[float32]) []train.Tensor {
	width := len(p.base) + 1
	tensors := []train.Tensor{{Name: "peers.base", Shape: []int{len(p.base)}, Data: p.base}}
	for kind, counts := range p.counts {
		tensors = append(tensors, train.Tensor{Name: data.Kind(kind).String() + ".peers", Shape: []int{len(counts) / width, width}, Data: counts})
	}
	return tensors
}

// tally adds a visit to a row of counts, or takes it out.
func tally[F kernel.Float](row []F, visit *train.Visit, by F) {
	for _, drug := range visit.Prescribed {
		row[drug] += by
	}
	row[len(row)-1] += by
}

// lift returns [visits × drugs]: the log odds of a drug among the visit's peers,
// less those among all visits. The base rate counts as much as one common code.
// own returns the visits to take out of the counts, lest a rare code give a label away.
func (p *peers[F]) lift(t *autograd.Tape[F], histories []train.History, own func(train.History) train.History) *autograd.Value[F] {
	drugs := len(p.base)
	lift, row := t.Zeros(train.CountVisits(histories), drugs), 0
	for len(histories) > 0 {
		// Versions of one patient's visits go together, so that the patient is taken out once.
		left, count := own(histories[0]), 1
		for count < len(histories) && len(left) > 0 && len(own(histories[count])) == len(left) && &own(histories[count])[0] == &left[0] {
			count++
		}
		history := histories[0]
		if count > 1 {
			history = slices.Concat(histories[:count]...)
		}
		histories = histories[count:]
		pooled := t.Zeros(len(history), drugs+1)
		for _, kind := range causes {
			p.pool(t, pooled, history, left, kind)
		}
		for i := range history {
			sums := pooled.Row(i)
			for drug, base := range p.base {
				given, withheld := sums[drug], max(sums[drugs]-sums[drug], 0)
				lift.Row(row)[drug] = F(math.Log(float64((1 + given/base) / (1 + withheld/(1-base)))))
			}
			row++
		}
	}
	return lift
}

// pool adds to each visit's row the drug rates of its codes of one kind.
func (p *peers[F]) pool(t *autograd.Tape[F], pooled *autograd.Value[F], history, own train.History, kind data.Kind) {
	const halfTrusted = 5 // a code with so many visits counts half as much as a common one
	codes, width := distinctCodes(t, history, kind), pooled.Cols
	counts := t.Zeros(len(codes), width)
	for i, code := range codes {
		copy(counts.Row(i), p.counts[kind][int(code)*width:])
	}
	for _, visit := range train.Labelled(own) {
		for _, code := range visit.Inputs[kind] {
			if at, found := slices.BinarySearch(codes, code); found {
				tally(counts.Row(at), visit, -1)
			}
		}
	}
	for i := range history {
		for _, code := range history[i].Inputs[kind] {
			at, _ := slices.BinarySearch(codes, code)
			row := counts.Row(at)
			t.Kernel.AddScaled(pooled.Row(i), pooled.Row(i), row, 1/(row[width-1]+halfTrusted))
		}
	}
}

// distinctCodes lists a history's codes of one kind, ascending.
func distinctCodes[F kernel.Float](t *autograd.Tape[F], history train.History, kind data.Kind) []int32 {
	total := 0
	for i := range history {
		total += len(history[i].Inputs[kind])
	}
	codes := t.Ints(total)
	for i := range history {
		codes = append(codes, history[i].Inputs[kind]...)
	}
	slices.Sort(codes)
	return slices.Compact(codes)
}
