package models

import (
	"math"
	"slices"

	"causalmed/train"
	"causalmed/train/autograd"
	"causalmed/train/kernel"
	"causalmed/train/nn"
)

const beamWidth, beamSteps = 4, 45

// hypothesis is a list of tokens, as the last one and the hypothesis before it.
type hypothesis[F kernel.Float] struct {
	parent *hypothesis[F]
	token  int32
	total  float64 // ln π of all the tokens
	// Once it is extended, these are π of the next token, and its own row in the cache.
	pi  []F
	row int32
}

// has reports whether a token is in the list, which begins with start.
func (h *hypothesis[F]) has(token int32) bool {
	for h != nil && h.token != token {
		h = h.parent
	}
	return h != nil
}

// decode is a beam search for all the visits at once.
func (n *cogNet[F]) decode(t, steps *autograd.Tape[F], histories []train.History) []decoded[F] {
	b := newBatch(t, histories)
	e := n.encode(t, &b)
	beams, visits := make([][]*hypothesis[F], e.visits.Rows), make([]decoded[F], e.visits.Rows)
	// A few visits at a time bound the hypotheses that are kept.
	const together = 32
	cache := make([][]F, 2*len(n.decoder.self.Heads))
	for first := 0; first < len(beams); first += together {
		end := min(first+together, len(beams))
		for i := first; i < end; i++ {
			beams[i] = []*hypothesis[F]{{token: n.start}}
		}
		for i := range cache {
			cache[i] = cache[i][:0]
		}
		for step := 0; step < beamSteps && n.look(steps, e, beams, cache); step++ {
			for i := first; i < end; i++ {
				beams[i] = n.extend(beams[i])
			}
		}
		for i := first; i < end; i++ {
			visits[i], beams[i] = n.answer(beams[i][0]), nil
		}
	}
	return visits
}

// look gives each unfinished hypothesis its π, and reports whether there is any.
// The cache gains their keys and values for self-attention.
func (n *cogNet[F]) look(t *autograd.Tape[F], e *encoding[F], beams [][]*hypothesis[F], cache [][]F) bool {
	t.Infer()
	self := n.decoder.self
	width := self.Heads[0].Key.Weight.Cols
	read, lineages, counts := t.Pattern(), t.Pattern(), make([]int32, len(beams))
	var open []*hypothesis[F]
	var blocks autograd.Blocks
	for visit, beam := range beams {
		for _, h := range beam {
			if h.token == n.end {
				continue
			}
			first := lineages.Rows()
			h.row = int32(len(cache[0])/width + len(open))
			for ancestor := h; ancestor != nil; ancestor = ancestor.parent {
				lineages.Pick(ancestor.row)
			}
			read.Pick(h.token)
			open, blocks = append(open, h), append(blocks, autograd.Block{Queries: 1, First: first, End: lineages.Rows()})
			counts[visit]++
		}
	}
	if len(open) == 0 {
		return false
	}
	x, memory := n.embed(t, read), make(nn.Memory[F], len(cache))
	for i, part := range self.Remember(t, x) {
		cache[i] = append(cache[i], part.Data...)
		memory[i] = t.Gather(t.Constant(cache[i], len(cache[i])/width, width), lineages)
	}
	pi := n.next(t, e, x, self.Forward(t, x, memory, blocks, false), counts)
	kept := slices.Clone(pi.Data)
	for i, h := range open {
		h.pi = kept[i*pi.Cols:][:pi.Cols]
	}
	return true
}

// extend returns the best of a beam's finished hypotheses and of the others'
// extensions. Totals only fall, so none behind a finished one can win.
func (n *cogNet[F]) extend(beam []*hypothesis[F]) []*hypothesis[F] {
	best := make([]*hypothesis[F], 0, beamWidth+1)
	offer := func(h hypothesis[F]) {
		place := len(best)
		for place > 0 && h.total > best[place-1].total {
			place--
		}
		if place < beamWidth {
			best = slices.Insert(best, place, new(h))[:min(len(best)+1, beamWidth)]
		}
	}
	for _, h := range beam {
		if h.token == n.end {
			offer(*h)
			continue
		}
		least := F(-1) // the π that an extension needs, which spares most their logarithm
		for token, p := range h.pi {
			if p < least || h.has(int32(token)) {
				continue
			}
			offer(hypothesis[F]{parent: h, token: int32(token), total: h.total + math.Log(float64(p))})
			if len(best) == beamWidth {
				least = F(math.Exp(best[beamWidth-1].total - h.total))
			}
		}
	}
	if finished := slices.IndexFunc(best, func(h *hypothesis[F]) bool { return h.token == n.end }); finished >= 0 {
		return best[:finished+1]
	}
	return best
}

// answer scores a chosen drug by π at its own step, and any other by its highest
// π at such a step. With none chosen, the first step counts.
func (n *cogNet[F]) answer(h *hypothesis[F]) decoded[F] {
	visit := decoded[F]{scores: make([]F, n.start)}
	if h.token == n.end {
		if h = h.parent; h.parent == nil {
			copy(visit.scores, h.pi)
		}
	}
	for step := h; step.parent != nil; step = step.parent {
		for drug, score := range visit.scores {
			visit.scores[drug] = max(score, step.parent.pi[drug])
		}
	}
	for step := h; step.parent != nil; step = step.parent {
		visit.set, visit.scores[step.token] = append(visit.set, step.token), step.parent.pi[step.token]
	}
	slices.Reverse(visit.set)
	for drug, score := range visit.scores {
		visit.scores[drug] = min(score, 1) // which rounding may pass
	}
	return visit
}
