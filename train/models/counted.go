package models

import (
	"math"
	"slices"

	"causalmed/data"
	"causalmed/train"
	"causalmed/train/autograd"
	"causalmed/train/kernel"
)

// The counts already tell most of what there is to know. So the few weights that
// combine them learn fast, the network slowly, and all ever more slowly. At one
// steady rate the network memorizes the training visits within a few epochs.
const (
	perDrugPace    = 16
	networkPace    = 0.25
	countedCooling = 0.15
)

// countedPlus is causalmed-plus as runs of format 1 have it. A drug is given if any
// one of three things calls for it: a linked code of the visit, having been
// taken last time, or the rest of the record, which the paper's network reads.
type countedPlus[F kernel.Float] struct {
	*causalMed[F]
	links links
	// direct holds a logit for each pair of a code and a drug. Like the peers,
	// it is counted, not trained.
	direct [len(causes)][]F
	peers  peers[F]
	// For each drug, reliance multiplies the hazards of its links, and imitation
	// its lift among the peers. Having taken it last time has the hazard carry,
	// and adds renewal to the reliance: continuing is not the same as starting.
	reliance, imitation, carry, renewal *autograd.Param[F]
}

func countedPlusModel(settings train.Settings, task *train.Task) train.Model {
	n, drugs := newCountedPlus[float32](settings, task), task.Sizes[data.Medication]
	counted := peerTensors(n.peers)
	for _, kind := range causes {
		counted = append(counted, train.Tensor{Name: kind.String() + ".direct", Shape: []int{task.Sizes[kind], drugs}, Data: n.direct[kind]})
	}
	settings.Loss = train.Likelihood
	model := train.NewNeural(n, settings, task)
	model.Counted, model.Training = counted, train.Recipe{Cooling: countedCooling, Patience: settings.Plus.Patience, Tune: train.TuneThreshold}
	return &traced{model, n.causalMed, n.forward}
}

func newCountedPlus[F kernel.Float](settings train.Settings, task *train.Task) *countedPlus[F] {
	n := &countedPlus[F]{causalMed: newCausalMed[F](paper, settings, task), links: newLinks(task), peers: newPeers[F](task)}
	for _, p := range n.params.List {
		p.Pace = networkPace
	}
	n.head.Bias.Pace = perDrugPace
	perDrug := func(name string) *autograd.Param[F] {
		p := n.params.New(name, 1, task.Sizes[data.Medication], 0)
		p.Pace = perDrugPace
		return p
	}
	n.reliance, n.imitation, n.carry, n.renewal = perDrug("reliance"), perDrug("imitation"), perDrug("carry"), perDrug("renewal")
	n.startFromCounts(task)
	return n
}

func (n *countedPlus[F]) Logits(t *autograd.Tape[F], histories []train.History) *autograd.Value[F] {
	b := newBatch(t, histories)
	return n.forward(t, &b, nil)
}

// forward is the whole model. Every value in it is [visits × drugs].
func (n *countedPlus[F]) forward(t *autograd.Tape[F], b *batch[F], seen *record[F]) *autograd.Value[F] {
	network := n.causalMed.forward(t, b, seen)
	visits, drugs := network.Rows, network.Cols

	direct, linked, taken := t.Zeros(visits, drugs), t.Zeros(visits, drugs), b.taken(t, drugs)
	for _, kind := range causes {
		t.Kernel.Gather(direct.Data, b.multiHot(t, kind), n.direct[kind], drugs, true)
	}
	row := 0
	for visit := range b.visits {
		addHazards(linked.Row(row), n.links, visit)
		row++
	}

	own := func(history train.History) train.History {
		if t.Training() {
			return history
		}
		return nil
	}
	rest := t.Add(t.Add(network, direct), timesRow(t, n.imitation, n.peers.lift(t, b.histories, own)))
	continued := t.Add(timesRow(t, n.carry, taken), timesRow(t, n.renewal, t.Mul(linked, taken)))
	return t.NoisyOr(rest, t.Add(timesRow(t, n.reliance, linked), continued))
}

// links holds, for each diagnosis and procedure, the drugs that it indicates.
type links [len(causes)][][]link

// link makes a drug exp(-hazard) times as likely to be left out.
type link struct {
	drug   int32
	hazard float64
}

func newLinks(task *train.Task) links {
	const leastMiss = 0.05 // a drug that always follows its cause would have an infinite hazard
	var l links
	for _, kind := range causes {
		l[kind] = make([][]link, task.Sizes[kind])
	}
	for _, estimate := range task.Effects.Estimates {
		if estimate.Indicates() {
			// Without the code, a further share Effect of its visits would lack the drug.
			miss := max(1-estimate.Cooccurrence(), leastMiss)
			of := &l[estimate.Cause.Kind][estimate.Cause.Index]
			*of = append(*of, link{estimate.Drug, math.Log1p(estimate.Effect / miss)})
		}
	}
	return l
}

func (l links) has(kind data.Kind, code int, drug int32) bool {
	return slices.ContainsFunc(l[kind][code], func(found link) bool { return found.drug == drug })
}

// addHazards adds, by drug, the hazards of the visit's links.
func addHazards[F kernel.Float](hazards []F, l links, visit *train.Visit) {
	for _, kind := range causes {
		for _, code := range visit.Inputs[kind] {
			for _, link := range l[kind][code] {
				hazards[link.drug] += F(link.hazard)
			}
		}
	}
}
