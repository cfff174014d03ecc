package nn

import (
	"fmt"

	"causalmed/train/autograd"
	"causalmed/train/kernel"
)

// MaxRelations is the most edge types that a graph may have.
const MaxRelations = 16

// RGCN is one layer of the relational graph convolution of eq. 7-8
// (Schlichtkrull et al., 2018).
type RGCN[F kernel.Float] struct {
	Self  *autograd.Param[F]
	Theta []*autograd.Param[F] // one for each relation
}

// NewRGCN returns a layer whose relations all start as the identity.
func NewRGCN[F kernel.Float](params *autograd.Params[F], name string, width, relations int) RGCN[F] {
	layer := RGCN[F]{Self: params.New(name+".self", width, width, fanIn(width))}
	for r := range relations {
		layer.Theta = append(layer.Theta, params.New(fmt.Sprintf("%s.theta%d", name, r), width, width, 0))
	}
	return layer
}

// Relation holds a graph's edges of one type, as messages. Row i of Senders
// averages a neighbourhood, and row i of Receivers lists the nodes that have
// that neighbourhood, so a message that several nodes get is computed once.
type Relation[F kernel.Float] struct{ Senders, Receivers *kernel.Pattern[F] }

// Forward updates every node, [nodes × width].
func (l RGCN[F]) Forward(t *autograd.Tape[F], h *autograd.Value[F], relations []Relation[F]) *autograd.Value[F] {
	var messages [MaxRelations]*autograd.Value[F]
	for r, relation := range relations {
		if relation.Senders.Rows() > 0 {
			messages[r] = l.Message(t, t.Gather(h, relation.Senders), r)
		}
	}
	sum := t.Affine(h, l.Self, nil)
	for r, relation := range relations {
		if messages[r] != nil {
			sum = t.Scatter(sum, messages[r], relation.Receivers)
		}
	}
	return t.ReLU(sum) // eq. 7
}

// Message applies relation r's weight, I + Θ, to each row (eq. 8).
func (l RGCN[F]) Message(t *autograd.Tape[F], x *autograd.Value[F], r int) *autograd.Value[F] {
	return t.Residual(x, l.Theta[r])
}
