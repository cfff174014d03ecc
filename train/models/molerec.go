package models

import (
	"math"

	"causalmed/data"
	"causalmed/train"
	"causalmed/train/autograd"
	"causalmed/train/kernel"
	"causalmed/train/nn"
)

// moleRec is the network of Yang et al., "MoleRec: Combinatorial Drug
// Recommendation with Substructure-Aware Molecular Representation Learning",
// WWW 2023, in the form that learns a table of fragments. A drug is a blend of
// its fragments, each weighted by its molecules and by the patient.
type moleRec[F kernel.Float] struct {
	params autograd.Params[F]
	reader[F]
	patient, relevance nn.Linear[F] // give w

	chemistry *chemistry[F]
	gin       *nn.GIN[F] // nil if no drug has a molecule
	graph     *nn.GINGraph[F]
	means     *kernel.Pattern[F]
	learned   *autograd.Param[F] // G of the drugs that have none

	table                *autograd.Param[F] // S
	heads                nn.Heads[F]
	mix                  nn.Linear[F]
	norm                 [2]nn.LayerNorm[F]
	drugKey, fragmentKey nn.Linear[F] // give α
	hidden, head         nn.Linear[F]

	// A link is a drug with one of its fragments. links picks each one's fragment,
	// and ofDrug has a block of them for each drug.
	links  kernel.Pattern[F]
	ofDrug autograd.Blocks
	parts  *autograd.Param[F] // derived: α S' through the hidden layer's weights, for each link
}

func moleRecModel(settings train.Settings, task *train.Task) train.Model {
	net := newMoleRec[float32](settings, task)
	model := newDerived(net, settings, task)
	for i := 0; net.gin != nil && i < len(net.gin.Layers); i++ {
		for _, norm := range net.gin.Layers[i].Norm {
			name, shape := norm.Gain.Name, []int{norm.Gain.Cols}
			model.Counted = append(model.Counted,
				train.Tensor{Name: name + ".mean", Shape: shape, Data: norm.Running.Mean},
				train.Tensor{Name: name + ".variance", Shape: shape, Data: norm.Running.Variance})
		}
	}
	return model
}

func newMoleRec[F kernel.Float](settings train.Settings, task *train.Task) *moleRec[F] {
	n := &moleRec[F]{params: autograd.Params[F]{Seed: settings.Seed}, chemistry: newChemistry[F](task)}
	params, dim := &n.params, settings.Network.Dimensions
	linear := func(name string, in, out int) nn.Linear[F] { return nn.NewLinear(params, name, in, out) }
	fragmentsOf, fragments := fragmentsOf(task)
	for _, own := range fragmentsOf {
		n.ofDrug = append(n.ofDrug, autograd.Block{Queries: 1, First: n.links.Rows(), End: n.links.Rows() + len(own)})
		for _, fragment := range own {
			n.links.Pick(fragment)
		}
	}
	n.reader = newReader(params, settings.Network, task, dim)
	n.patient, n.relevance = linear("w.1", 4*dim, dim), linear("w.2", dim, fragments)
	if molecules := n.chemistry.molecules; len(molecules) > 0 {
		n.graph, n.means = ginGraph[F](molecules)
		n.gin = nn.NewGIN(params, "gin", atomValues, bondTypes, dim)
	}
	n.learned, n.table = params.NewTable("G", n.chemistry.lacking, dim, 1), params.New("S", fragments, dim, math.Sqrt(6/float64(fragments+dim)))
	n.heads, n.mix = nn.NewHeads(params, "S'", dim), linear("S'.L", dim, dim)
	n.norm = [...]nn.LayerNorm[F]{nn.NewLayerNorm(params, "S'.LN1", dim), nn.NewLayerNorm(params, "S'.LN2", dim)}
	n.drugKey, n.fragmentKey = linear("alpha.G", dim, dim), linear("alpha.S", dim, dim)
	n.hidden, n.head = linear("z.1", dim, (dim+1)/2), linear("z.2", (dim+1)/2, 1)
	n.parts = params.New("derived.parts", n.links.Rows(), (dim+1)/2, 0)

	mean := 0.0 // no drug has a bias of its own to start at its base rate
	for _, rate := range baseRates(task) {
		mean += rate / float64(task.Sizes[data.Medication])
	}
	n.head.Bias.Data[0] = F(logit(mean))
	return n
}

func (n *moleRec[F]) Params() *autograd.Params[F] { return &n.params }

// molecules returns G, [drugs × dim].
func (n *moleRec[F]) molecules(t *autograd.Tape[F]) *autograd.Value[F] {
	g := t.Embed(n.learned, &n.chemistry.learned)
	if n.gin == nil {
		return g
	}
	return t.Add(g, t.Gather(t.Gather(n.gin.Forward(t, n.graph, n.dropout), n.means), &n.chemistry.classes))
}

func (n *moleRec[F]) Derive(t *autograd.Tape[F]) {
	s := t.Use(n.table) // [fragments × dim]
	q, found := n.heads.Forward(t, s, n.heads.Remember(t, s), autograd.Blocks{{Queries: s.Rows, End: s.Rows}}, false)
	s = n.norm[1].Forward(t, n.mix.Forward(t, n.norm[0].Forward(t, t.Add(q, found)))) // [fragments × dim]  S'

	scores := t.Match(n.drugKey.Forward(t, n.molecules(t)), t.Gather(n.fragmentKey.Forward(t, s), &n.links), n.ofDrug)
	alpha := t.Weigh(scores, n.ofDrug, F(1/math.Sqrt(float64(s.Cols))), false) // [links × 1]
	t.Publish(n.parts, t.ScaleRows(t.Gather(t.Affine(s, n.hidden.Weight, nil), &n.links), alpha))
}

func (n *moleRec[F]) Logits(t *autograd.Tape[F], histories []train.History) *autograd.Value[F] {
	b := newBatch(t, histories)
	h := n.read(t, &b, n.sum)                                                    // [visits × 2dim]
	w := t.Sigmoid(n.relevance.Forward(t, n.patient.Forward(t, t.Concat(h, h)))) // [visits × fragments]

	// Each drug blends its links' parts for all the visits at once.
	weights, blocks := t.Pattern(), make(autograd.Blocks, len(n.ofDrug))
	for drug, links := range n.ofDrug {
		blocks[drug] = autograd.Block{Queries: w.Rows, First: links.First, End: links.End}
		for visit := range w.Rows {
			for _, fragment := range n.links.Entries()[links.First:links.End] {
				weights.Pick(int32(visit*w.Cols) + fragment)
			}
		}
	}
	blend := t.Blend(t.Gather(t.Reshape(w, len(w.Data), 1), weights), t.Use(n.parts), blocks) // [drugs·visits × dim/2]  Σ α w S'
	z := n.head.Forward(t, t.ReLU(t.Add(blend, repeat(t, n.hidden.Bias, blend.Rows))))        // [drugs·visits × 1]
	return t.Transpose(t.Reshape(z, len(blocks), w.Rows))                                     // [visits × drugs]
}
