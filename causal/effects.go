package causal

import (
	"cmp"
	"slices"
	"sort"

	"causalmed/data"
)

// Z95 makes a 95% interval of a standard error.
const Z95 = 1.959964

// Estimate is the direct effect of a diagnosis or procedure on the prescribing
// of a drug: one cell of the paper's M^dm or M^pm.
type Estimate struct {
	Cause data.Code
	Drug  int32
	// Effect is the average risk difference, adjusted for the drug's other
	// parents, and SE its standard error, clustered by patient.
	Effect, SE float64
	// Crude is the risk difference adjusted for nothing.
	Crude float64
	// Visits counts the training visits with the cause, and Together those that
	// also have the drug.
	Visits, Together int32
	// Linked says that the cause is one of the drug's parents.
	Linked bool
	// Required marks a link that the user gave. It is estimated even without enough evidence.
	Required bool
	// Gain is what a link adds to the drug's score: log likelihood, less its penalty.
	Gain float64
}

// Cooccurrence is P(drug | cause) among training visits.
func (e Estimate) Cooccurrence() float64 { return float64(e.Together) / float64(e.Visits) }

// Indicates reports whether the drug is "for" the cause: a positive link.
func (e Estimate) Indicates() bool { return e.Linked && e.Effect > 0 }

// Effects holds an estimate for every pair with enough evidence.
type Effects struct {
	// Estimates are sorted by cause and then drug.
	Estimates []Estimate
	// Parents lists, for each known drug, its linked causes in order.
	Parents [][]data.Code
	// Covariates has the further terms of each drug's adjustment set, sorted by To.
	Covariates []CovariateEdge
	// Stratified says that the stratum is in every adjustment set.
	Stratified bool
}

// Of returns the estimates of one cause, by drug.
func (e *Effects) Of(cause data.Code) []Estimate {
	from := sort.Search(len(e.Estimates), func(i int) bool { return e.Estimates[i].Cause.Compare(cause) >= 0 })
	rest := e.Estimates[from:]
	return rest[:sort.Search(len(rest), func(i int) bool { return rest[i].Cause != cause })]
}

// Find returns the estimate of one pair. Without one, the pair has too few visits.
func (e *Effects) Find(cause data.Code, drug int32) (Estimate, bool) {
	estimates := e.Of(cause)
	i, found := slices.BinarySearchFunc(estimates, drug, func(x Estimate, drug int32) int { return cmp.Compare(x.Drug, drug) })
	if !found {
		return Estimate{}, false
	}
	return estimates[i], true
}

// AdjustedFor returns the codes in a pair's adjustment set: the drug's other parents.
func (e *Effects) AdjustedFor(cause data.Code, drug int32) []data.Code {
	return slices.DeleteFunc(slices.Clone(e.Parents[drug]), func(parent data.Code) bool { return parent == cause })
}

// CovariatesOf returns the terms that are in each of a drug's adjustment sets, beside codes and the stratum.
func (e *Effects) CovariatesOf(drug int32) []CovariateEdge {
	return covariatesOf(e.Covariates, data.Code{Kind: data.Medication, Index: drug})
}

// Links returns the linked pairs as edges of the cohort's graph.
func (e *Effects) Links() (links Graph) {
	for _, x := range e.Estimates {
		if x.Linked {
			link := Edge{
				From: x.Cause, To: data.Code{Kind: data.Medication, Index: x.Drug},
				Directed: true, Basis: ByTiers, Negative: x.Effect < 0, Required: x.Required, Gain: x.Gain,
			}
			if x.Required {
				link.Basis = ByUser
			}
			links = append(links, link)
		}
	}
	return links
}
