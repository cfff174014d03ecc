package models

import (
	"causalmed/data"
	"causalmed/train"
	"causalmed/train/autograd"
	"causalmed/train/kernel"
	"causalmed/train/nn"
)

// safeDrug is the network of Yang et al., "SafeDrug: Dual Molecular Graph
// Encoders for Recommending Effective and Safe Drug Combinations", IJCAI 2021.
// The patient is matched with each drug twice: with its whole molecules, and
// with their fragments.
type safeDrug[F kernel.Float] struct {
	params autograd.Params[F]
	reader[F]
	query, mix, fragments nn.Linear[F]
	norm                  nn.LayerNorm[F]

	chemistry *chemistry[F]
	molecules []F                // V, never trained, with zeros for a drug that has none
	learned   *autograd.Param[F] // what such drugs have instead
	mask      []F                // Hᵀ
	weights   *autograd.Param[F] // Wᵀ

	global, local *autograd.Param[F] // derived: Vᵀ and (W ⊙ H)ᵀ
}

func safeDrugModel(settings train.Settings, task *train.Task) train.Model {
	return newDerived(newSafeDrug[float32](settings, task), settings, task)
}

func newSafeDrug[F kernel.Float](settings train.Settings, task *train.Task) *safeDrug[F] {
	n := &safeDrug[F]{params: autograd.Params[F]{Seed: settings.Seed}, chemistry: newChemistry[F](task)}
	params, dim, drugs := &n.params, settings.Network.Dimensions, task.Sizes[data.Medication]
	fragmentsOf, fragments := fragmentsOf(task)
	n.reader, n.query = newReader(params, settings.Network, task, dim), nn.NewLinear(params, "q", 2*dim, dim)
	n.mix, n.norm = nn.NewLinear(params, "z.m", drugs, drugs), nn.NewLayerNorm(params, "z.LN", drugs)
	n.molecules, n.learned = n.chemistry.fingerprints(settings.Seed, dim), params.NewTable("V", n.chemistry.lacking, dim, unitVariance)
	standardize(n.molecules, dim)
	n.fragments, n.weights = nn.NewLinear(params, "z.q", dim, fragments), params.New("W", fragments, drugs, 0)
	n.global, n.local = params.New("derived.V", dim, drugs, 0), params.New("derived.WH", fragments, drugs, 0)

	// All of m shifts together with these two, and at full pace soon saturates.
	for _, layer := range []nn.Linear[F]{n.query, n.mix} {
		layer.Weight.Pace, layer.Bias.Pace = 0.2, 0.2
	}
	// The fragments' factor starts near 1, and the other near the drug's base rate.
	n.mask = make([]F, fragments*drugs)
	for drug, rate := range baseRates(task) {
		for _, fragment := range fragmentsOf[drug] {
			cell := int(fragment)*drugs + drug
			n.mask[cell], n.weights.Data[cell] = 1, 2/F(len(fragmentsOf[drug]))
		}
		n.norm.Bias.Data[drug] = F(logit(rate))
	}
	return n
}

func (n *safeDrug[F]) Params() *autograd.Params[F] { return &n.params }

func (n *safeDrug[F]) Derive(t *autograd.Tape[F]) {
	learned := t.Embed(n.learned, &n.chemistry.learned)
	t.Publish(n.global, t.Transpose(t.Add(learned, t.Constant(n.molecules, learned.Rows, learned.Cols))))
	t.Publish(n.local, t.Mul(t.Use(n.weights), t.Constant(n.mask, n.weights.Rows, n.weights.Cols)))
}

func (n *safeDrug[F]) Logits(t *autograd.Tape[F], histories []train.History) *autograd.Value[F] {
	b := newBatch(t, histories)
	q := n.query.Forward(t, n.read(t, &b, n.sum))                         // [visits × dim]
	m := t.Sigmoid(t.Affine(q, n.global, nil))                            // [visits × drugs]  σ(V q)
	global := n.norm.Forward(t, t.Add(m, n.mix.Forward(t, m)))            // [visits × drugs]  LN(m + L m)
	local := t.Affine(t.Sigmoid(n.fragments.Forward(t, q)), n.local, nil) // [visits × drugs]  (W ⊙ H) σ(L q)
	return t.Mul(global, local)
}
