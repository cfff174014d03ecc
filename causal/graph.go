package causal

import (
	"cmp"
	"slices"

	"causalmed/data"
)

// Edge joins two codes of a visit. From and To always follow the graph's one
// consistent extension; Directed says whether the data determine that direction.
type Edge struct {
	From, To data.Code
	Directed bool
	// Negative marks codes that meet less often than their other causes predict.
	Negative bool
}

// Graph is the causal graph of one visit (eq. 3): its edges among diagnoses and
// procedures and among its drugs, sorted by From and then To.
type Graph []Edge

func compareEnds(a, b Edge) int { return cmp.Or(a.From.Compare(b.From), a.To.Compare(b.To)) }

// Role is a code's place in the subgraph of its own kind (eq. 4, Figure 4).
type Role uint8

// The roles, in the paper's order.
const (
	Causal      Role = iota // only outgoing edges
	Effect                  // only incoming edges
	Middle                  // both
	Independent             // neither
	NumRoles    = 4
)

var roleNames = [NumRoles]string{"causal", "effect", "middle", "independent"}

func (r Role) String() string { return roleNames[r] }

// MarshalText writes the role by its name.
func (r Role) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// Roles classifies a visit's ascending codes of one kind (eq. 4).
func (g Graph) Roles(kind data.Kind, codes []int32) []Role {
	roles := slices.Repeat([]Role{Independent}, len(codes))
	take := func(index int32, role Role) {
		i, found := slices.BinarySearch(codes, index)
		switch {
		case !found:
		case roles[i] == Independent:
			roles[i] = role
		case roles[i] != role:
			roles[i] = Middle
		}
	}
	for _, edge := range g {
		if edge.From.Kind == kind && edge.To.Kind == kind {
			take(edge.From.Index, Causal)
			take(edge.To.Index, Effect)
		}
	}
	return roles
}
