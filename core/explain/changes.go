package explain

import (
	"slices"

	"causalmed/causal"
	"causalmed/core/query"
)

// Changes is what a what-if did to a visit.
type Changes struct {
	// Added and Removed are inputs.
	Added, Removed []query.Term
	// Gained and Lost are drugs of the recommended set, as they are now.
	Gained, Lost        []Drug
	NewEdges, LostEdges []Edge
	Roles               []RoleChange
}

// RoleChange is an input whose role a what-if changed.
type RoleChange struct {
	query.Term
	From, To causal.Role
}

// Changes compares e with e.Before. Without edits there are none.
func (e *Explanation) Changes() Changes {
	var changes Changes
	if e.Before == nil {
		return changes
	}
	for _, node := range slices.Concat(e.Nodes[:]...) {
		switch was := e.Before.Node(node.ID); {
		case was == nil:
			changes.Added = append(changes.Added, node.Term)
		case was.Role != node.Role:
			changes.Roles = append(changes.Roles, RoleChange{node.Term, was.Role, node.Role})
		}
	}
	for _, node := range slices.Concat(e.Before.Nodes[:]...) {
		if e.Node(node.ID) == nil {
			changes.Removed = append(changes.Removed, node.Term)
		}
	}
	for _, drug := range e.Drugs {
		switch was := e.Before.Drug(drug.ID).Recommended; {
		case drug.Recommended && !was:
			changes.Gained = append(changes.Gained, drug)
		case was && !drug.Recommended:
			changes.Lost = append(changes.Lost, drug)
		}
	}
	changes.NewEdges, changes.LostEdges = edgesNotIn(e.Edges, e.Before.Edges), edgesNotIn(e.Before.Edges, e.Edges)
	return changes
}

// edgesNotIn returns the edges whose ends others does not join. A turned edge shows in the roles instead.
func edgesNotIn(edges, others []Edge) []Edge {
	var lone []Edge
	for _, edge := range edges {
		if !slices.ContainsFunc(others, func(other Edge) bool { return joins(other.Edge, edge.From, edge.To) }) {
			lone = append(lone, edge)
		}
	}
	return lone
}
