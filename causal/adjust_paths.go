package causal

import (
	"maps"
	"slices"

	"causalmed/data"
)

// Diagram is the cohort's graph as it bears on one code and one drug. Other drugs are no part of it.
// Its paths follow Pearl, Causality (2nd ed.), sections 1.2.3 and 3.3.
type Diagram struct {
	Cause, Drug data.Code
	// Direct is the set that leaves the direct effect: the drug's other causes.
	Direct  []data.Code
	network *Network
}

// NewDiagram sets a pair in a cohort's graph. With a nil network there is no path but through the stratum.
func NewDiagram(network *Network, effects *Effects, cause, drug data.Code) Diagram {
	d := Diagram{Cause: cause, Drug: drug, Direct: effects.AdjustedFor(cause, drug.Index), network: network}
	for _, edge := range effects.CovariatesOf(drug.Index) {
		d.Direct = append(d.Direct, edge.From.Code())
	}
	if effects.Stratified {
		d.Direct = append(d.Direct, Stratum)
	}
	return d
}

// Way is how an edge points along a path.
type Way uint8

// The ways.
const (
	Forward Way = iota
	Backward
	EitherWay
)

// Step is an edge of a path, and the variable that it leads to.
type Step struct {
	Way Way
	To  data.Code
}

// Path leads from the cause to the drug, by way of other variables.
type Path []Step

// Has reports whether the path reaches a variable.
func (p Path) Has(variable data.Code) bool {
	return slices.ContainsFunc(p, func(s Step) bool { return s.To == variable })
}

// Part is what a path, or a variable on it, does to a pair.
type Part uint8

// The parts.
const (
	Confounder Part = iota // a backdoor path, which starts with an arrow into the cause
	Mediator               // every arrow points on to the drug
	Unsettled              // either of those, as an edge of unknown direction points
	Collider               // two arrows meet head to head, which closes the path until that is held fixed
	Bystander              // on no such path
)

// Steps returns the edges at a variable.
func (d Diagram) Steps(from data.Code) (steps []Step) {
	if slices.Contains(d.Direct, from) {
		steps = append(steps, Step{Forward, d.Drug})
	}
	if from == d.Cause && slices.Contains(d.Direct, Stratum) {
		steps = append(steps, Step{Backward, Stratum})
	}
	for _, edge := range d.network.Around(from) {
		step := Step{Forward, edge.other(from)}
		if !edge.Directed {
			step.Way = EitherWay
		} else if edge.To == from {
			step.Way = Backward
		}
		if step.To.Kind != data.Medication {
			steps = append(steps, step)
		}
	}
	for _, edge := range d.network.CovariatesOf(from) {
		steps = append(steps, Step{Backward, edge.From.Code()})
	}
	if from.Kind == data.Context && d.network != nil {
		for _, edge := range d.network.Covariates {
			if edge.From.Code() == from {
				steps = append(steps, Step{Forward, edge.To})
			}
		}
	}
	return steps
}

// reach returns some variables, and all that steps of some ways lead to from them, short of the cause and the drug.
func (d Diagram) reach(from []data.Code, ways ...Way) map[data.Code]bool {
	reached := map[data.Code]bool{}
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		if at := queue[0]; !reached[at] && at != d.Drug {
			reached[at] = true
			for _, step := range d.Steps(at) {
				if slices.Contains(ways, step.Way) && step.To != d.Cause {
					queue = append(queue, step.To)
				}
			}
		}
	}
	return reached
}

// Open returns, for each part, a shortest path that is open while a set is held fixed, or nil.
func (d Diagram) Open(set []data.Code) [Bystander]Path { return d.search(set, d.Drug) }

// search is Open for the paths that reach a variable. It goes breadth first, and passes a variable once in each state.
func (d Diagram) search(set []data.Code, through data.Code) (found [Bystander]Path) {
	type state struct {
		To   data.Code
		part Part
		// headed says that an arrow has pointed onwards, so that one pointing back must meet it, however the open edges between them point.
		headed, passed bool
	}
	type walk struct {
		state
		path Path
	}
	// To hold a collider's effect fixed opens it too.
	opened, seen := d.reach(set, Backward), map[state]bool{}
	for queue := []walk{{state: state{To: d.Cause, part: Mediator}}}; len(queue) > 0; queue = queue[1:] {
		w := queue[0]
		for _, step := range d.Steps(w.To) {
			next := state{step.To, w.part, step.Way == Forward || w.headed && step.Way == EitherWay, w.passed || step.To == through}
			collides := w.headed && step.Way == Backward
			switch {
			case collides && !opened[w.To], !collides && slices.Contains(set, w.To):
				continue
			case collides && w.part != Unsettled:
				next.part = Collider
			case w.path == nil && step.Way == Backward:
				next.part = Confounder
			case w.part == Mediator && step.Way == EitherWay:
				next.part = Unsettled
			}
			if seen[next] || step.To == d.Cause || w.path.Has(step.To) {
				continue
			}
			seen[next] = true
			if path := append(slices.Clip(w.path), step); step.To != d.Drug {
				queue = append(queue, walk{next, path})
			} else if next.passed && found[next.part] == nil {
				found[next.part] = path
			}
		}
	}
	return found
}

// PartOf says what a variable is to the pair, with a path that shows it. One that is several
// things is a confounder only if it cannot be a mediator, since to adjust for it changes the question.
func (d Diagram) PartOf(variable data.Code) (Part, Path) {
	open := d.search(nil, variable)
	if d.reach([]data.Code{d.Cause}, Backward)[variable] && open[Confounder] != nil {
		return Confounder, open[Confounder]
	}
	for _, part := range []Part{Mediator, Unsettled, Confounder} {
		if open[part] != nil {
			return part, open[part]
		}
	}
	if path := d.search([]data.Code{variable}, variable)[Collider]; path != nil {
		return Collider, path
	}
	return Bystander, nil
}

// Total returns a set that leaves the total effect: the causes of the code and of the drug, but for the
// code's own effects. Edges of unknown direction are taken to point at the code, or with away from it.
func (d Diagram) Total(away bool) []data.Code {
	ways := []Way{Forward}
	if away {
		ways = append(ways, EitherWay)
	}
	effects := d.reach([]data.Code{d.Cause}, ways...)
	set := slices.DeleteFunc(slices.Clone(d.Direct), func(v data.Code) bool { return effects[v] })
	if len(set) == len(d.Direct) {
		return set
	}
	for _, step := range d.Steps(d.Cause) {
		if !effects[step.To] && !slices.Contains(set, step.To) {
			set = append(set, step.To)
		}
	}
	return set
}

// Blocks reports whether a set holds fixed any mediator.
func (d Diagram) Blocks(set []data.Code) bool {
	return slices.ContainsFunc(set, func(v data.Code) bool { return d.search(nil, v)[Mediator] != nil })
}

// Kin gives the part that each other cause of a drug would have, whatever the drug: Mediator
// for a code's effects, and Confounder for its causes and their effects. Any that may be either is left out.
// The map is shared, and must not be changed.
func (n *Network) Kin(code data.Code) map[data.Code]Part {
	n.kinMu.Lock()
	defer n.kinMu.Unlock()
	if n.kin[code] == nil {
		n.kin[code] = n.findKin(code)
	}
	return n.kin[code]
}

func (n *Network) findKin(code data.Code) map[data.Code]Part {
	d, kin := Diagram{Cause: code, Drug: data.Code{Index: absent}, network: n}, map[data.Code]Part{}
	var parents []data.Code
	for _, step := range d.Steps(code) {
		if step.Way == Backward {
			parents = append(parents, step.To)
		}
	}
	for other := range d.reach(slices.Collect(maps.Keys(d.reach(parents, Backward, EitherWay))), Forward, EitherWay) {
		kin[other] = Confounder
	}
	causes := d.reach(parents, Backward)
	for other := range d.reach([]data.Code{code}, Forward, EitherWay) {
		if !causes[other] {
			delete(kin, other)
		}
	}
	for other := range d.reach([]data.Code{code}, Forward) {
		kin[other] = Mediator
	}
	return kin
}
