package models

import (
	"math"
	"slices"

	"causalmed/data"
	"causalmed/train"
	"causalmed/train/autograd"
	"causalmed/train/kernel"
	"causalmed/train/nn"
)

// leapSteps is how many tokens LEAP decodes, and so the most drugs that it names.
const leapSteps = 20

// leap is the network of Zhang et al., "LEAP: Learning to Prescribe Effective and
// Safe Treatment Combinations for Multimorbidity", KDD 2017, as the field runs
// it. A GRU names drugs one by one, from the current diagnoses alone.
type leap[F kernel.Float] struct {
	params autograd.Params[F]
	embedder[F]
	tokens
	token, attention *autograd.Param[F]
	gru              *nn.GRU[F]
	head             nn.Linear[F]
}

func leapModel(settings train.Settings, task *train.Task) train.Model {
	return decoder{decoderNet: newLeap[float32](settings, task)}
}

func newLeap[F kernel.Float](settings train.Settings, task *train.Task) *leap[F] {
	n := &leap[F]{params: autograd.Params[F]{Seed: settings.Seed}, tokens: newTokens(task)}
	params, dim := &n.params, settings.Network.Dimensions
	n.embedder = newEmbedder(params, settings.Network, task, []data.Kind{data.Diagnosis})
	n.token, n.attention = params.NewTable("medication.embedding", n.size(), dim, 0.1), params.New("w", dim, 1, 0.1)
	n.gru, n.head = nn.NewGRU(params, "gru", 2*dim, dim), nn.NewLinear(params, "pi", dim, n.size())
	startAtBaseRates(n.head.Bias, task)
	return n
}

func (n *leap[F]) Params() *autograd.Params[F] { return &n.params }

// begin returns each visit's context c and first state, both [visits × dim].
func (n *leap[F]) begin(t *autograd.Tape[F], b *batch[F]) (c, h *autograd.Value[F]) {
	e, starts := n.each(t, b, data.Diagnosis), t.Pattern()
	for range b.visits {
		starts.Pick(n.start)
	}
	return pool(t, t.Affine(e, n.attention, nil), e, b.blocks(t, data.Diagnosis)), t.Dropout(t.Embed(n.token, starts), n.dropout)
}

// advance reads so many tokens of each visit, and returns the state and π after each.
func (n *leap[F]) advance(t *autograd.Tape[F], c, h *autograd.Value[F], read *kernel.Pattern[F], lengths []int32) (states, pi *autograd.Value[F]) {
	x := t.Dropout(t.Embed(n.token, read), n.dropout)                                       // [tokens × dim]
	states = n.gru.Forward(t, t.Concat(t.Gather(c, repeatEach(t, lengths)), x), lengths, h) // [tokens × dim]
	return states, nn.Softmax(t, n.head.Forward(t, t.ReLU(t.Scale(states, 1))))             // [tokens × drugs+2]
}

func (n *leap[F]) loss(t *autograd.Tape[F], histories []train.History) train.Tally {
	b := newBatch(t, histories)
	l := newLesson(t, &b, &n.tokens)
	c, h := n.begin(t, &b)
	_, pi := n.advance(t, c, h, l.inputs, l.lengths)
	return l.surprise(t, pi, true)
}

// decode feeds back each step's likeliest token, whatever it is. The set takes
// each step's likeliest new one, until that is no drug.
func (n *leap[F]) decode(t, steps *autograd.Tape[F], histories []train.History) []decoded[F] {
	b := newBatch(t, histories)
	c, h := n.begin(t, &b)
	visits, ended, sums := make([]decoded[F], c.Rows), make([]bool, c.Rows), make([]F, c.Rows*n.size())
	last, ones := slices.Repeat([]int32{n.start}, c.Rows), slices.Repeat([]int32{1}, c.Rows)
	for range leapSteps {
		steps.Infer()
		read := steps.Pattern()
		for _, token := range last {
			read.Pick(token)
		}
		states, pi := n.advance(steps, c, h, read, ones)
		copy(h.Data, states.Data)
		t.Kernel.AddScaled(sums, sums, pi.Data, 1)
		for i := range visits {
			last[i] = likeliest(pi.Row(i), nil)
			token := last[i]
			if !ended[i] && slices.Contains(visits[i].set, token) {
				token = likeliest(pi.Row(i), visits[i].set)
			}
			if ended[i] = ended[i] || token >= n.start; !ended[i] {
				visits[i].set = append(visits[i].set, token)
			}
		}
	}
	// The authors rank by the mean of π. This keeps that order, and reads as the chance of being named.
	for i := range visits {
		visits[i].scores = sums[i*n.size():][:n.start:n.start]
		for drug, sum := range visits[i].scores {
			visits[i].scores[drug] = F(-math.Expm1(-float64(sum)))
		}
	}
	return visits
}

// likeliest returns the token of highest probability that is not taken.
func likeliest[F kernel.Float](pi []F, taken []int32) int32 {
	best, top := int32(len(pi)-1), F(-1)
	for token, p := range pi {
		if p > top && !slices.Contains(taken, int32(token)) {
			best, top = int32(token), p
		}
	}
	return best
}
