package models

import (
	"bytes"
	"slices"
	"sort"

	"causalmed/causal"
	"causalmed/data"
	"causalmed/train"
	"causalmed/train/autograd"
	"causalmed/train/kernel"
	"causalmed/train/nn"
)

// maxEdgeTypes is the most that the settings allow.
const maxEdgeTypes = 16

// strengths says what measures the tie between a code and a drug.
type strengths uint8

const (
	none strengths = iota
	effects
	cooccurrence
)

// of returns a pair's strength, which is 0 for a pair of edge type 0.
func (s strengths) of(estimate causal.Estimate) float64 {
	switch {
	case s == cooccurrence:
		return estimate.Cooccurrence()
	case estimate.Indicates():
		return estimate.Effect
	default:
		return 0
	}
}

// edgeTypes bins the pairs of a code and a drug (section 4.3.2). Type 0 has no
// positive strength; the other types share the remaining pairs equally.
type edgeTypes struct {
	strengths strengths
	count     int
	bounds    []float64 // the least strength of each type from 1 up
	// byDrug holds each code's types. Codes with only type 0 share one row.
	byDrug [len(causes)][][]uint8
}

func newEdgeTypes(s strengths, count int, task *train.Task) *edgeTypes {
	e := &edgeTypes{strengths: s, count: count}
	var positive []float64
	for _, estimate := range task.Effects.Estimates {
		if strength := s.of(estimate); strength > 0 {
			positive = append(positive, strength)
		}
	}
	slices.Sort(positive)
	for bin := 0; bin < count-1 && len(positive) > 0; bin++ {
		e.bounds = append(e.bounds, positive[bin*len(positive)/(count-1)])
	}
	e.bounds = slices.Compact(e.bounds)

	unlinked := make([]uint8, task.Sizes[data.Medication])
	for _, kind := range causes {
		e.byDrug[kind] = slices.Repeat([][]uint8{unlinked}, task.Sizes[kind])
	}
	for _, estimate := range task.Effects.Estimates {
		if strength := s.of(estimate); strength > 0 {
			row := &e.byDrug[estimate.Cause.Kind][estimate.Cause.Index]
			if &(*row)[0] == &unlinked[0] {
				*row = slices.Clone(unlinked)
			}
			(*row)[estimate.Drug] = uint8(sort.Search(len(e.bounds), func(i int) bool { return e.bounds[i] > strength }))
		}
	}
	return e
}

// bipartite joins, within each visit of a batch, every code of one kind with
// every previous drug, both ways. Its nodes are all the codes, then all the drugs.
type bipartite[F kernel.Float] struct {
	relations [maxEdgeTypes]nn.Relation[F]
	// drugSets has a row for each visit, which sums the nodes of its drugs.
	drugSets *kernel.Pattern[F]
}

func newBipartite[F kernel.Float](t *autograd.Tape[F], b *batch[F], kind data.Kind, edges *edgeTypes) bipartite[F] {
	g := bipartite[F]{drugSets: t.Pattern()}
	relations := g.relations[:edges.count]
	for r := range relations {
		relations[r] = nn.Relation[F]{Senders: t.Pattern(), Receivers: t.Pattern()}
	}
	largest := 0
	for visit := range b.visits {
		largest = max(largest, len(visit.Inputs[kind])*len(visit.PreviousDrugs()))
	}
	byCode, byDrug := t.Bytes(largest), t.Bytes(largest)

	firstCode, firstDrug := int32(0), int32(b.codes[kind].Rows())
	for visit := range b.visits {
		codes, drugs := visit.Inputs[kind], visit.PreviousDrugs()
		if cells := len(codes) * len(drugs); cells > 0 && !visit.Off.Has(train.RGCN) {
			for i, code := range codes {
				types := edges.byDrug[kind][code]
				for j, drug := range drugs {
					byCode[i*len(drugs)+j], byDrug[j*len(codes)+i] = types[drug], types[drug]
				}
			}
			connect(relations, byCode[:cells], len(drugs), firstCode, firstDrug)
			connect(relations, byDrug[:cells], len(codes), firstDrug, firstCode)
		}
		g.drugSets.AddRange(firstDrug, firstDrug+int32(len(drugs)))
		g.drugSets.EndRow(1)
		firstCode, firstDrug = firstCode+int32(len(codes)), firstDrug+int32(len(drugs))
	}
	return g
}

// connect adds the messages to one side of a visit's graph. types has a row for
// each receiver and a column for each sender, and is overwritten. Receivers with
// equal rows share their messages; most have no link, and so a row of zeros.
func connect[F kernel.Float](relations []nn.Relation[F], types []uint8, senders int, firstReceiver, firstSender int32) {
	const served = 0xff
	for start := 0; start < len(types); start += senders {
		row := types[start:][:senders]
		if row[0] == served {
			continue
		}
		for j, r := range row {
			relations[r].Senders.Add(firstSender + int32(j))
		}
		for receiver, other := firstReceiver+int32(start/senders), start; other < len(types); receiver, other = receiver+1, other+senders {
			if !bytes.Equal(row, types[other:][:senders]) {
				continue
			}
			for _, relation := range relations {
				if relation.Senders.Open() > 0 {
					relation.Receivers.Add(receiver)
				}
			}
			if other > start {
				types[other] = served
			}
		}
		for _, relation := range relations {
			if neighbours := relation.Senders.Open(); neighbours > 0 {
				relation.Senders.EndRow(1 / F(neighbours)) // 1/c in eq. 7
				relation.Receivers.EndRow(1)
			}
		}
	}
}
