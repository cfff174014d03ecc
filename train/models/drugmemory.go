package models

import (
	"math"

	"causalmed/data"
	"causalmed/train"
	"causalmed/train/autograd"
	"causalmed/train/kernel"
	"causalmed/train/nn"
)

// drugMemory is GAMENet's memory bank, which COGNet has too: a vector for each
// drug, from the drugs that it is given with and those that it interacts with.
type drugMemory[F kernel.Float] struct {
	together, interacting convolution[F]
	lambda                *autograd.Param[F]
	dropout               float64
}

// convolution is two layers of a graph convolution (Kipf and Welling, 2017).
type convolution[F kernel.Float] struct {
	adjacency     *kernel.Pattern[F] // N: the graph with its diagonal, and rows that sum to 1
	first, second nn.Linear[F]
}

// newDrugMemory gives the two graphs one first layer if they are to share it.
func newDrugMemory[F kernel.Float](params *autograd.Params[F], size train.Network, task *train.Task, share bool) *drugMemory[F] {
	drugs, dim := task.Sizes[data.Medication], size.Dimensions
	first := func(name string) nn.Linear[F] {
		bound := 1 / math.Sqrt(float64(dim))
		return nn.Linear[F]{Weight: params.New(name+".weight", drugs, dim, bound), Bias: params.New(name+".bias", 1, dim, bound)}
	}
	m := &drugMemory[F]{lambda: params.New("lambda", 1, 1, 0.1), dropout: min(size.Dropout, 0.3)}
	m.together = convolution[F]{meanOfNeighbours(prescribedTogether[F](task), drugs), first("Z_E.1"), nn.NewLinear(params, "Z_E.2", dim, dim)}
	m.interacting = convolution[F]{meanOfNeighbours(interacting[F](task), drugs), m.together.first, nn.NewLinear(params, "Z_A.2", dim, dim)}
	if !share {
		m.interacting.first = first("Z_A.1")
	}
	return m
}

// forward returns M = Z_E − λ Z_A, [drugs × dim].
func (m *drugMemory[F]) forward(t *autograd.Tape[F]) *autograd.Value[F] {
	embed := func(c *convolution[F]) *autograd.Value[F] {
		first := t.Add(t.Gather(t.Use(c.first.Weight), c.adjacency), repeat(t, c.first.Bias, c.adjacency.Rows()))
		return c.second.Forward(t, t.Gather(t.ReLU(t.Dropout(first, m.dropout)), c.adjacency))
	}
	together, interacting := embed(&m.together), embed(&m.interacting)
	return t.AddScaled(together, t.ScaleRows(interacting, repeat(t, m.lambda, together.Rows)), -1)
}

// meanOfNeighbours keeps only a graph's edges, so that a step costs no more than they do.
func meanOfNeighbours[F kernel.Float](adjacency []F, drugs int) *kernel.Pattern[F] {
	mean := new(kernel.Pattern[F])
	for a := range drugs {
		for b, edge := range adjacency[a*drugs:][:drugs] {
			if edge != 0 || a == b {
				mean.Add(int32(b))
			}
		}
		mean.EndRow(1 / F(mean.Open()))
	}
	return mean
}

func prescribedTogether[F kernel.Float](task *train.Task) []F {
	drugs := task.Sizes[data.Medication]
	adjacency := make([]F, drugs*drugs)
	for _, visit := range train.Labelled(task.Train...) {
		for _, a := range visit.Prescribed {
			for _, b := range visit.Prescribed {
				adjacency[int(a)*drugs+int(b)] = 1
			}
		}
	}
	return adjacency
}

func interacting[F kernel.Float](task *train.Task) []F {
	drugs := task.Sizes[data.Medication]
	adjacency := make([]F, drugs*drugs)
	if task.DDI != nil {
		for _, pair := range task.DDI.Pairs {
			if a, b := int(pair.A), int(pair.B); b < drugs {
				adjacency[a*drugs+b], adjacency[b*drugs+a] = 1, 1
			}
		}
	}
	return adjacency
}
