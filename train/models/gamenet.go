package models

import (
	"math"

	"causalmed/data"
	"causalmed/train"
	"causalmed/train/autograd"
	"causalmed/train/kernel"
	"causalmed/train/nn"
)

// gameNet is the network of Shang et al., "GAMENet: Graph Augmented MEmory
// Networks for Recommending Medication Combination", AAAI 2019. A query made
// from the patient's visits reads two memories: a bank of drug embeddings, and
// the patient's own earlier prescriptions.
type gameNet[F kernel.Float] struct {
	params autograd.Params[F]
	reader[F]
	memory              *drugMemory[F]
	query, hidden, head nn.Linear[F]
	bank, bankT         *autograd.Param[F] // derived: M and its transpose
}

func gameNetModel(settings train.Settings, task *train.Task) train.Model {
	return newDerived(newGameNet[float32](settings, task), settings, task)
}

func newGameNet[F kernel.Float](settings train.Settings, task *train.Task) *gameNet[F] {
	n := &gameNet[F]{params: autograd.Params[F]{Seed: settings.Seed}}
	params, dim, drugs := &n.params, settings.Network.Dimensions, task.Sizes[data.Medication]
	n.reader, n.memory = newReader(params, settings.Network, task, 2*dim), newDrugMemory(params, settings.Network, task, false)
	for _, kind := range causes { // a mean of codes learns slowly from the small start that suits their sum
		table := n.embedding[kind].Data
		kernel.Portable[F]().Scale(table, table, unitVariance/0.1)
	}
	n.query, n.hidden, n.head = nn.NewLinear(params, "q", 4*dim, dim), nn.NewLinear(params, "z.1", 3*dim, 2*dim), newHead(params, 2*dim, task)
	n.bank, n.bankT = params.New("derived.M", drugs, dim, 0), params.New("derived.MT", dim, drugs, 0)
	return n
}

func (n *gameNet[F]) Params() *autograd.Params[F] { return &n.params }

func (n *gameNet[F]) Derive(t *autograd.Tape[F]) {
	bank := n.memory.forward(t)
	t.Publish(n.bank, bank)
	t.Publish(n.bankT, t.Transpose(bank))
}

func (n *gameNet[F]) Logits(t *autograd.Tape[F], histories []train.History) *autograd.Value[F] {
	b := newBatch(t, histories)
	q := n.query.Forward(t, n.read(t, &b, n.mean))                       // [visits × dim]
	f := t.Affine(nn.Softmax(t, t.Affine(q, n.bankT, nil)), n.bank, nil) // [visits × dim]  Mᵀ softmax(M q)

	past, firstVisits := b.earlier(t, math.MaxInt), t.Pattern()
	for visit, block := range past {
		if block.First == block.End {
			firstVisits.Add(int32(visit))
		}
		firstVisits.EndRow(1)
	}
	keys := t.Gather(q, b.previous(t))                                                  // [visits × dim]  q_s
	values := t.Gather(t.Use(n.bank), b.multiHot(t, data.Medication))                   // [visits × dim]  Mᵀ y_s
	g := t.Add(pool(t, t.Match(q, keys, past), values, past), t.Gather(f, firstVisits)) // [visits × dim]

	hidden := t.ReLU(n.hidden.Forward(t, t.ReLU(t.Concat(t.Concat(q, f), g)))) // [visits × 2dim]
	return n.head.Forward(t, hidden)                                           // [visits × drugs]
}
