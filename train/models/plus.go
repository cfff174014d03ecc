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

const (
	plusBiasPace, plusAgainstPace = 8, 2
	plusSteps                     = 100
	// A strength costs strengthPenalty × ln(1 + strength/knee), and one against againstPenalty times itself.
	strengthPenalty, knee, againstPenalty = 0.5, 0.05, 2
)

// ceiling bounds a background, a gain and a carry. Far below it, a logit is a logarithm.
const ceiling = 6

// plus is the model whose reasons are its arithmetic. For each drug,
//
//	hazard = background + gain × Σ strength + carry × taken
//	score  = (1 - exp(-hazard)) × exp(-Σ against)
//
// where the sums are over the visit's diagnoses and procedures. The paper's
// network sets only the background, the gain and the carry.
type plus[F kernel.Float] struct {
	*causalMed[F]
	gain, carry nn.Linear[F]
	// These have a row for each code and a column for each drug, and are never negative.
	strength, against [len(causes)]*autograd.Param[F]
	// visits counts each code's training visits, among which its penalty is shared.
	visits [len(causes)][]F
}

func newPlus[F kernel.Float](settings train.Settings, task *train.Task) *plus[F] {
	n := &plus[F]{causalMed: newCausalMed[F](paper, settings, task)}
	features, drugs := n.head.Weight.Rows, n.head.Weight.Cols
	n.gain, n.carry = nn.NewLinear(&n.params, "gain", features, drugs), nn.NewLinear(&n.params, "carry", features, drugs)
	for _, head := range []nn.Linear[F]{n.head, n.gain, n.carry} {
		clear(head.Weight.Data)
		head.Bias.Pace = plusBiasPace
	}
	table := func(name string, kind data.Kind, pace F) *autograd.Param[F] {
		p := n.params.NewTable(kind.String()+name, task.Sizes[kind], drugs, 0)
		p.Pace, p.NonNegative = pace, true
		return p
	}
	for _, kind := range causes {
		n.strength[kind], n.against[kind] = table(".strength", kind, 1), table(".against", kind, plusAgainstPace)
	}
	n.start(task)
	return n
}

// terms are the parts of the scores, each [visits × drugs].
type terms[F kernel.Float] struct{ background, gain, continuing, hazard, against *autograd.Value[F] }

// forward is the whole model. The record may be nil.
func (n *plus[F]) forward(t *autograd.Tape[F], b *batch[F], seen *record[F]) (v terms[F]) {
	patient := n.read(t, b, seen)
	bounded := func(head nn.Linear[F]) *autograd.Value[F] {
		return t.Scale(t.Sigmoid(head.Forward(t, patient)), ceiling)
	}
	diagnoses, procedures := b.multiHot(t, data.Diagnosis), b.multiHot(t, data.Procedure)
	sum := func(tables [len(causes)]*autograd.Param[F]) *autograd.Value[F] {
		return t.Add(t.Embed(tables[data.Diagnosis], diagnoses), t.Embed(tables[data.Procedure], procedures))
	}
	v.background, v.gain = bounded(n.head), bounded(n.gain)
	v.continuing = t.Mul(bounded(n.carry), b.taken(t, v.gain.Cols))
	v.hazard = t.Add(t.Add(v.background, t.Mul(v.gain, sum(n.strength))), v.continuing)
	v.against = sum(n.against)
	return v
}

// Loss is the cross-entropy, as a mean over drugs, and the strengths' penalties.
func (n *plus[F]) Loss(t *autograd.Tape[F], histories []train.History) (tally train.Tally) {
	b := newBatch(t, histories)
	v := n.forward(t, &b, nil)
	drugs := v.hazard.Cols
	hazardGrad, againstGrad, perDrug := t.Grad(v.hazard), t.Grad(v.against), 1/float64(drugs)
	for i, visit := range train.Labelled(histories...) {
		loss := nn.HazardLoss(hazardGrad[i*drugs:], againstGrad[i*drugs:], v.hazard.Row(i), v.against.Row(i), visit.Prescribed, F(perDrug))
		tally.Add(train.Tally{Losses: train.Losses{BCE: perDrug * loss, Alpha: 1}, Count: 1})
	}
	t.Loss += tally.BCE
	for _, kind := range causes {
		n.penalize(t, histories, kind, F(perDrug))
	}
	tally.Loss = t.Loss
	return tally
}

// penalize charges each visit its part of its codes' penalties, so that an epoch charges each once.
func (n *plus[F]) penalize(t *autograd.Tape[F], histories []train.History, kind data.Kind, weight F) {
	for _, visit := range train.Labelled(histories...) {
		for _, code := range visit.Inputs[kind] {
			part := weight / n.visits[kind][code]
			strengths, grad := t.TableRow(n.strength[kind], code)
			product := 1.0
			for drug, strength := range strengths {
				grad[drug] += part * strengthPenalty / (knee + strength)
				if product *= float64(1 + strength*(1/knee)); product > 1e200 {
					t.Loss, product = t.Loss+float64(part*strengthPenalty)*math.Log(product), 1
				}
			}
			against, grad := t.TableRow(n.against[kind], code)
			var total F
			for drug := range against {
				grad[drug] += part * againstPenalty
				total += against[drug]
			}
			t.Loss += float64(part*strengthPenalty)*math.Log(product) + float64(part*againstPenalty*total)
		}
	}
}

// plusModel makes plus a Model, a Learner and a Tracer.
type plusModel struct {
	*plus[float32]
	// opposes lists, for each code, the drugs that it has a link against.
	opposes [len(causes)][][]int32
	recipe  train.Recipe
}

func newPlusModel(settings train.Settings, task *train.Task) train.Model {
	if settings.Plus.Form == "counted" {
		return countedPlusModel(settings, task)
	}
	m := &plusModel{plus: newPlus[float32](settings, task)}
	m.recipe = train.Recipe{Cooling: plusCooling, MostSteps: plusSteps, Patience: settings.Plus.Patience, Tune: train.Tune}
	for _, kind := range causes {
		m.opposes[kind] = make([][]int32, task.Sizes[kind])
	}
	for _, estimate := range task.Effects.Estimates {
		if estimate.Linked && estimate.Effect < 0 {
			drugs := &m.opposes[estimate.Cause.Kind][estimate.Cause.Index]
			*drugs = append(*drugs, estimate.Drug)
		}
	}
	return m
}

func (m *plusModel) Recipe() train.Recipe    { return m.recipe }
func (m *plusModel) Tensors() []train.Tensor { return train.TensorsOf(m.Params()) }

func (m *plusModel) Predict(histories []train.History) []train.Prediction {
	return train.InferEach(histories, func(t *autograd.Tape[float32], pass []train.History) []train.Prediction {
		return m.predict(t, pass, nil)
	})
}

func (m *plusModel) Trace(history train.History, visit int) train.Trace {
	return traceOf(m.causalMed, m.predict, history, visit)
}

func (m *plusModel) predict(t *autograd.Tape[float32], histories []train.History, seen *record[float32]) (predictions []train.Prediction) {
	b := newBatch(t, histories)
	v := m.forward(t, &b, seen)
	for visit := range b.visits {
		i := len(predictions)
		kept := func(term *autograd.Value[float32]) []float32 { return slices.Clone(term.Row(i)) }
		prediction := train.Prediction{
			Scores: nn.HazardScores(v.hazard.Row(i), v.against.Row(i)),
			Shares: &arithmetic{visit.Inputs, m.strength, m.against, kept(v.background), kept(v.gain), kept(v.continuing)},
		}
		for _, kind := range causes {
			for _, code := range visit.Inputs[kind] {
				prediction.Opposed = append(prediction.Opposed, m.opposes[kind][code]...)
			}
		}
		predictions = append(predictions, prediction)
	}
	return predictions
}
