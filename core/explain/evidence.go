package explain

import (
	"cmp"
	"math"
	"slices"

	"causalmed/causal"
	"causalmed/core/query"
	"causalmed/data"
	"causalmed/train"
)

// Pair is a diagnosis or procedure and a drug.
type Pair struct{ Cause, Drug data.Code }

// Evidence is what the training visits say about a pair.
type Evidence struct {
	Cause, Drug query.Term
	// Enough is false for a pair with too few visits. It then has only a Verdict,
	// since its counts would tell of other patients, and must never read as an effect of 0.
	Enough           bool
	Visits, Together int
	// Effect is the adjusted risk difference, with its 95% interval from Low to High.
	Effect, SE, Low, High float64
	Crude, Cooccurrence   float64
	// Removed marks a clear crude association that adjustment took away. A Linked pair is never Removed.
	Linked, Removed bool
	// Opposes marks a negative link that takes away much of the drug's chance.
	Opposes bool
	// Required marks a link that the user gave.
	Required bool
	// AdjustedFor and Covariates are the adjustment set, and Stratified adds the stratum to it.
	AdjustedFor []query.Term
	Covariates  []causal.Covariate
	Stratified  bool
	// Backdoor is, for a removed association, the drug's indication that travels
	// with the cause and accounts for most of it. It may be nil.
	Backdoor *query.Term
	// Route is how most of a removed association comes about, and Adjacent says that an edge joins the cause and the Backdoor.
	Route    Route
	Adjacent bool
	Verdict  Verdict
}

// Indicates reports whether the pair is a positive link.
func (e Evidence) Indicates() bool { return e.Linked && e.Effect > 0 }

// Finding is what the evidence amounts to.
type Finding uint8

// The findings.
const (
	TooFew Finding = iota
	LinkFor
	LinkAgainst
	Removed
	TooWeak // its interval excludes 0, but it fails the stricter test of a link
	NoLink
)

// Finding sums up the evidence.
func (e Evidence) Finding() Finding {
	switch {
	case !e.Enough:
		return TooFew
	case e.Indicates():
		return LinkFor
	case e.Linked:
		return LinkAgainst
	case e.Removed:
		return Removed
	case e.Low > 0 || e.High < 0:
		return TooWeak
	}
	return NoLink
}

// Route is how a code comes to meet a drug that it has no link to.
type Route uint8

// The routes.
const (
	Alongside    Route = iota // the graph does not settle which of the others
	BackdoorPath              // through a confounder: the code does not lead to the drug that way
	IndirectPath              // through a mediator: it does
	NumRoutes
)

// Pairs is the evidence on some pairs.
type Pairs []Evidence

// With returns the pairs that have one of the findings.
func (p Pairs) With(findings ...Finding) Pairs {
	return Keep(p, func(x Evidence) bool { return slices.Contains(findings, x.Finding()) })
}

// Links returns the pairs that adjustment keeps.
func (p Pairs) Links() Pairs { return p.With(LinkFor, LinkAgainst) }

// Removed returns the associations that adjustment took away, largest first.
func (p Pairs) Removed() Pairs {
	removed := p.With(Removed)
	slices.SortStableFunc(removed, func(a, b Evidence) int { return cmp.Compare(b.Crude, a.Crude) })
	return removed
}

// By returns the associations that adjustment took away and that come about by one route, largest first.
func (p Pairs) By(route Route) Pairs {
	return Keep(p.Removed(), func(x Evidence) bool { return x.Route == route })
}

const (
	// An association counts as removed when the crude risk difference is at least
	// minCrude and minCrudeZ standard errors, the pair is not linked, and
	// adjustment leaves less than maxLeft of it.
	minCrude  = 0.05
	minCrudeZ = 3
	maxLeft   = 0.5
)

func (e *Explanation) addEvidence(rec record, j judge) {
	drugs := rec.inputs(data.Medication)
	for _, drug := range e.InPlay() {
		drugs = append(drugs, drug.ID)
	}
	slices.SortFunc(drugs, data.Code.Compare)
	drugs = slices.Compact(drugs)
	if e.Evidence = map[Pair]Evidence{}; e.Crowded {
		e.weigh = func(pair Pair) Evidence { return j.evidence(pair.Cause, pair.Drug) }
	}
	for _, node := range e.Causes() {
		add := func(drug data.Code) {
			evidence := j.evidence(node.ID, drug)
			evidence.Cause = node.Term
			e.Evidence[Pair{node.ID, drug}] = evidence
		}
		for _, estimate := range j.Effects.Of(node.ID) {
			drug := query.Drug(estimate.Drug)
			if _, wanted := slices.BinarySearchFunc(drugs, drug, data.Code.Compare); estimate.Linked || e.Crowded && wanted && j.isRemoved(estimate) {
				add(drug)
			}
		}
		for i := 0; i < len(drugs) && !e.Crowded; i++ {
			add(drugs[i])
		}
	}
}

// addEvidenceOfShares adds the pairs that a model with shares relies on, which a Crowded visit may lack.
func (e *Explanation) addEvidenceOfShares() {
	for _, drug := range e.InPlay() {
		shown, _ := drug.Parts()
		for _, share := range Keep(shown, func(share Share) bool { return share.Part == ForCodes }) {
			e.Evidence[Pair{share.ID, drug.ID}] = e.Of(share.Term, drug.Term)
		}
	}
}

// judge weighs pairs against a run's training visits.
type judge struct {
	*query.Run
	known truth
	// network, or in the visit search graph, orients the paths behind removed associations.
	graph   causal.Graph
	network *causal.Network
	// counts are of the training visits that have drugs, and visits is their number.
	counts *causal.Counts
	visits float64
}

func newJudge(r *query.Run, graph causal.Graph, network *causal.Network) judge {
	counts := r.Counts().WithDrugs()
	return judge{r, truthOf(r.Cohort), graph, network, counts, float64(counts.TrainingVisits())}
}

func (j judge) evidence(cause, drug data.Code) Evidence {
	estimate, enough := j.Effects.Find(cause, drug.Index)
	enough = enough && j.Shows(estimate)
	evidence := Evidence{
		Cause: query.TermOf(j.Cohort, cause), Drug: query.TermOf(j.Cohort, drug), Enough: enough,
		Required: estimate.Required, Verdict: j.known.link(cause, drug, estimate),
	}
	if !enough {
		return evidence
	}
	evidence.Visits, evidence.Together = int(estimate.Visits), int(estimate.Together)
	evidence.Effect, evidence.SE, evidence.Linked = estimate.Effect, estimate.SE, estimate.Linked
	evidence.Low, evidence.High = interval(estimate.Effect, estimate.SE)
	evidence.Crude, evidence.Cooccurrence = estimate.Crude, estimate.Cooccurrence()
	evidence.Stratified, evidence.Opposes = j.Effects.Stratified, train.Opposes(estimate)
	evidence.Covariates = Each(j.Effects.CovariatesOf(drug.Index), func(edge causal.CovariateEdge) causal.Covariate { return edge.From })
	evidence.AdjustedFor = Each(j.Effects.AdjustedFor(cause, drug.Index), func(parent data.Code) query.Term { return query.TermOf(j.Cohort, parent) })
	if evidence.Removed = j.isRemoved(estimate); evidence.Removed {
		j.account(&evidence)
	}
	return evidence
}

func (j judge) isRemoved(estimate causal.Estimate) bool {
	if estimate.Linked || estimate.Crude < minCrude || estimate.Effect >= maxLeft*estimate.Crude {
		return false
	}
	// The two-proportion z test, with the pooled rate.
	with := float64(estimate.Visits)
	rate := float64(j.counts.Visits(query.Drug(estimate.Drug))) / j.visits
	return estimate.Crude >= minCrudeZ*math.Sqrt(rate*(1-rate)*(1/with+1/(j.visits-with)))
}

// account finds the indication, and the route, behind at least half of what adjustment removed. By the formula
// for omitted-variable bias, each accounts for its own effect times how much commoner it is with the cause than without.
func (j judge) account(x *Evidence) {
	const slight = 0.005
	var by [NumRoutes]float64
	half, with := (x.Crude-x.Effect)/2, float64(x.Visits)
	most := half
	for _, parent := range x.AdjustedFor {
		link, _ := j.Effects.Find(parent.ID, x.Drug.ID.Index)
		both := float64(j.counts.Together(x.Cause.ID, parent.ID))
		bias := link.Effect * (both/with - (float64(link.Visits)-both)/(j.visits-with))
		if bias < slight {
			continue
		}
		route, adjacent := j.route(x, parent.ID)
		if by[route] += bias; bias >= most && link.Indicates() {
			most, x.Backdoor, x.Route, x.Adjacent = bias, &parent, route, adjacent
		}
	}
	switch {
	case x.Backdoor != nil:
	case by[IndirectPath] >= half:
		x.Route = IndirectPath
	case by[IndirectPath]+by[Alongside] < half:
		x.Route = BackdoorPath // the rest is of age, sex, site and past drugs, which no code causes
	}
}

// route says how the cause is tied to another cause of the drug, and whether by one edge.
func (j judge) route(x *Evidence, other data.Code) (route Route, adjacent bool) {
	if j.network != nil {
		route = [causal.Bystander + 1]Route{causal.Confounder: BackdoorPath, causal.Mediator: IndirectPath}[j.network.Kinship(x.Cause.ID, other)]
		return route, slices.ContainsFunc(j.network.Around(other), func(edge causal.Edge) bool { return edge.From == x.Cause.ID || edge.To == x.Cause.ID })
	}
	for _, edge := range j.graph {
		switch {
		case !edge.Directed || edge.Negative:
		case edge.From == other && edge.To == x.Cause.ID:
			return BackdoorPath, true
		case edge.From == x.Cause.ID && edge.To == other:
			return IndirectPath, true
		}
	}
	return Alongside, false
}
