package train

import (
	"slices"

	"causalmed/data"
	"causalmed/train/kernel"
)

// usualDrugs is room for most sets.
const usualDrugs = 32

// Policy turns a prediction into a set of drugs. A drug is worth its score
// less the cut, and each interacting pair in the set costs the price. With a
// threshold and no price, this is eq. 15.
type Policy struct {
	Rule Rule `json:"rule,omitempty"`
	// Threshold is 0 under BySize, where each visit has its own Cut.
	Threshold float64 `json:"threshold"`
	Price     float64 `json:"price"`
}

// Drop is a drug that reached the cut but was priced out. Partner is the
// best-scored drug of the set that interacts with it.
type Drop struct{ Drug, Partner int32 }

// Cut returns the least score of a drug that is recommended at a visit, links against it and prices aside.
func (p Policy) Cut(prediction Prediction) float64 {
	if p.Rule == BySize {
		return cutBySize(prediction)
	}
	cut := p.Threshold
	if p.Rule == ByModel {
		for _, drug := range prediction.Set {
			cut = min(cut, float64(prediction.Scores[drug]))
		}
	}
	return cut
}

// Withheld returns the drugs that reach the cut, but have a link against them and are not Likely.
func (p Policy) Withheld(prediction Prediction) []int32 {
	return slices.DeleteFunc(appendReaching(nil, prediction.Scores, p.Cut(prediction)), func(drug int32) bool { return !prediction.barred(drug) })
}

// candidates returns the set before any price, and the cut.
func (p Policy) candidates(prediction Prediction) (drugs []int32, cut float64) {
	if cut = p.Cut(prediction); p.Rule == ByModel && prediction.Set != nil {
		return prediction.Set, cut
	}
	return slices.DeleteFunc(appendReaching(make([]int32, 0, usualDrugs), prediction.Scores, cut), prediction.barred), cut
}

// Choose returns the recommended drugs, ascending. The table may be nil.
func (p Policy) Choose(prediction Prediction, ddi *data.DDITable) []int32 {
	if p.Price == 0 || ddi == nil {
		drugs, _ := p.candidates(prediction)
		return drugs
	}
	list := p.shortlist(prediction, ddi)
	list.settle(p.Price)
	chosen := make([]int32, 0, len(list))
	for _, c := range list {
		if c.kept {
			chosen = append(chosen, c.drug)
		}
	}
	return chosen
}

// Dropped returns, by drug, what the price took out of the set.
func (p Policy) Dropped(prediction Prediction, ddi *data.DDITable) []Drop {
	if ddi == nil {
		return nil
	}
	list := p.shortlist(prediction, ddi)
	list.settle(p.Price)
	var drops []Drop
	for _, c := range list {
		if c.kept {
			continue
		}
		best := -1
		for _, i := range c.rivals {
			if list[i].kept && (best < 0 || list[i].worth > list[best].worth) {
				best = i
			}
		}
		drops = append(drops, Drop{c.drug, list[best].drug})
	}
	return drops
}

// WithBudget raises the price until the DDI rate of the validation visits is
// within the budget. A budget of 0 leaves no pair in any visit at all.
func (p Policy) WithBudget(budget float64, validation []Prediction, ddi *data.DDITable) Policy {
	const (
		prohibitive = 1.0 // more than any drug is worth
		halvings    = 14
	)
	if p.Price = prohibitive; budget <= 0 {
		return p
	}
	lists := make([]shortlist, len(validation))
	for i, prediction := range validation {
		lists[i] = p.shortlist(prediction, ddi)
	}
	affordable := func(price float64) bool {
		interacting, pairs := 0, 0
		for _, list := range lists {
			drugs, clashes := list.settle(price)
			interacting += clashes
			pairs += drugs * (drugs - 1) / 2
		}
		return float64(interacting) <= budget*float64(pairs)
	}
	if affordable(0) {
		p.Price = 0
		return p
	}
	low := 0.0
	for range halvings {
		if middle := (low + p.Price) / 2; affordable(middle) {
			p.Price = middle
		} else {
			low = middle
		}
	}
	return p
}

// appendReaching appends the drugs whose score is at least the threshold.
func appendReaching[F kernel.Float](drugs []int32, scores []F, threshold float64) []int32 {
	for drug, score := range scores {
		if float64(score) >= threshold {
			drugs = append(drugs, int32(drug))
		}
	}
	return drugs
}

// shortlist holds the candidates of one visit.
type shortlist []candidate

type candidate struct {
	drug    int32
	kept    bool
	worth   float64
	rivals  []int // positions of the candidates that it interacts with
	clashes int   // how many of those are kept
}

func (p Policy) shortlist(prediction Prediction, ddi *data.DDITable) shortlist {
	drugs, cut := p.candidates(prediction)
	list := make(shortlist, len(drugs))
	for i, drug := range drugs {
		list[i] = candidate{drug: drug, worth: float64(prediction.Scores[drug]) - cut}
		for _, partner := range ddi.Partners(drug) {
			if j, found := slices.BinarySearch(drugs, partner); found {
				list[i].rivals = append(list[i].rivals, j)
			}
		}
	}
	return list
}

// settle decides which candidates to keep, and counts them and their
// interacting pairs. The best set is NP-hard to find, so it drops the drug
// worth least per pair until all pay their way (GWMAX: Sakai, Togasaki and
// Yamazaki, 2003), then takes back, best first, those that now can.
func (s shortlist) settle(price float64) (drugs, clashes int) {
	for i := range s {
		s[i].kept, s[i].clashes = true, len(s[i].rivals)
	}
	for i := s.weakest(price); i >= 0; i = s.weakest(price) {
		s.set(i, false)
	}
	for i := s.readmissible(price); i >= 0; i = s.readmissible(price) {
		s.set(i, true)
	}
	for i := range s {
		if s[i].kept {
			drugs++
			clashes += s[i].clashes
		}
	}
	return drugs, clashes / 2
}

func (c *candidate) pays(price float64) bool { return c.worth >= price*float64(c.clashes) }

func (s shortlist) weakest(price float64) int {
	found := -1
	for i := range s {
		c := &s[i]
		if c.kept && !c.pays(price) && (found < 0 || c.worth*float64(s[found].clashes) < s[found].worth*float64(c.clashes)) {
			found = i
		}
	}
	return found
}

func (s shortlist) readmissible(price float64) int {
	found := -1
	for i := range s {
		if c := &s[i]; !c.kept && c.pays(price) && (found < 0 || c.worth > s[found].worth) {
			found = i
		}
	}
	return found
}

func (s shortlist) set(i int, kept bool) {
	s[i].kept = kept
	change := -1
	if kept {
		change = 1
	}
	for _, rival := range s[i].rivals {
		s[rival].clashes += change
	}
}
