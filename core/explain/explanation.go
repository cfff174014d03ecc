package explain

import (
	"causalmed/causal"
	"causalmed/core/query"
	"causalmed/data"
)

// Explanation is everything known about one prediction. It is a plain value:
// panes, text, JSON and figures only render it. Its strings come from users'
// files as they are, so each renderer must keep them inert.
type Explanation struct {
	Source  Source
	Query   query.Question
	Patient string
	Split   data.Split
	// Timeline holds all the patient's visits; Query.Visit is the explained one.
	Timeline []Stay

	// Nodes holds, per kind and in causal order, the visit's diagnoses, its
	// procedures and the previous visit's drugs.
	Nodes [data.NumKinds][]Node
	// Order is one causal order of the diagnoses and procedures together.
	Order []data.Code
	// Edges join diagnoses and procedures, or previous drugs.
	Edges []Edge
	// Missed lists the true edges among the nodes that discovery did not find.
	Missed []Edge
	// RoleWeights are the DSA weights of eq. 6, or nil for a model without DSA.
	RoleWeights *[data.NumKinds][causal.NumRoles]float64

	// Evidence has an entry for each diagnosis and procedure of the visit with
	// each drug that is recommended, prescribed, dropped or previous.
	Evidence map[Pair]Evidence
	// Relations is nil for a model without an RGCN.
	Relations *Relations

	// Drugs lists every drug that training saw, and any other that was prescribed, highest score first.
	Drugs     []Drug
	Threshold float64
	// Price is what the DDI budget charges a score per interacting pair.
	Price float64
	// Recommended and Prescribed describe the model's set and the real one.
	Recommended, Prescribed DrugSet
	Jaccard                 float64

	// Before is the same visit without the query's edits, or nil if it has none.
	Before *Explanation
	// HasReasons and HasStability say whether the slower parts are filled.
	HasReasons, HasStability bool
}

// Source says where the numbers come from.
type Source struct {
	Cohort    string
	Synthetic bool
	Model     string
	// Epoch is the checkpoint in use, and Final says that training has ended.
	Epoch int
	Final bool
	// HasDDI and HasTruth say whether the cohort has those tables.
	HasDDI, HasTruth bool
	// MinTogether is the number of patients that makes enough evidence.
	MinTogether int
}

// Disclaimer belongs on the first screen and on every export.
const Disclaimer = "For research and teaching, not for clinical use"

// Stay is one visit on the patient's timeline.
type Stay struct {
	ID, Time string
	// Sizes counts its own diagnoses, procedures and drugs.
	Sizes [data.NumKinds]int
}

// Node is one input of the model.
type Node struct {
	query.Term
	Role causal.Role
	// Weight is the DSA weight of its role, and 0 if it is unseen or there is no DSA.
	Weight float64
	// Visits counts the training visits that have the code.
	Visits int
	// Unseen codes are in no training visit, and the model ignores them.
	// TooRare ones reach the model, but have too little evidence for any edge.
	Unseen, TooRare bool
	// Appearances are its role and weight at each visit of the patient that has it as an input.
	Appearances []Appearance
}

// Appearance is a code's standing at one visit of the timeline.
type Appearance struct {
	Visit  int
	Role   causal.Role
	Weight float64
}

// Verdict compares a finding with the graph that generated a synthetic cohort.
type Verdict uint8

// The verdicts. Unjudged is for cohorts without a true graph, and for pairs
// that are rightly not linked.
const (
	Unjudged Verdict = iota
	True
	Reversed // truly joined, but the data chose the other direction
	False
	Missed
	Indirect // a true cause, but by way of other codes
)

func (v Verdict) String() string {
	return [...]string{"", "true", "reversed", "false", "missed", "indirect"}[v]
}

// Edge is an edge of the visit's graph.
type Edge struct {
	causal.Edge
	Verdict Verdict
	// Present and SameDirection are the shares of bootstrap rounds that found
	// the edge, and found it this way round. See Explanation.HasStability.
	Present, SameDirection float64
}

// Pair is a diagnosis or procedure and a drug.
type Pair struct{ Cause, Drug data.Code }

// Evidence is what the training visits say about a pair.
type Evidence struct {
	Cause, Drug query.Term
	// Enough is false for a pair with too few visits. It then has only Visits,
	// Together and Verdict, and must never read as an effect of 0.
	Enough           bool
	Visits, Together int
	// Effect is the adjusted risk difference, with its 95% interval from Low to High.
	Effect, SE, Low, High float64
	Crude, Cooccurrence   float64
	Linked                bool
	// Removed marks a clear crude association that adjustment took away.
	Removed bool
	// AdjustedFor is the adjustment set, and Stratified adds the stratum to it.
	AdjustedFor []query.Term
	Stratified  bool
	// Backdoor is, for a removed association, the drug's indication that
	// travels with the cause and accounts for most of it. It may be nil.
	Backdoor *query.Term
	Verdict  Verdict
}

// Indicates reports whether the drug is "for" the cause: a positive link.
func (e Evidence) Indicates() bool { return e.Linked && e.Effect > 0 }

// Relations is what the RGCN read and did (eq. 7-8).
type Relations struct {
	// Bounds holds the lower bound of each edge type from 1 up. Type 0 is "no positive link".
	Bounds []float64
	// Cooccurrence says that the types bin co-occurrence rates, not effects.
	Cooccurrence bool
	// Cells has an entry for each seen diagnosis and procedure with each seen
	// previous drug, so it is empty at a first visit.
	Cells map[Pair]Relation
}

// Relation is one edge of the bipartite graph.
type Relation struct {
	Type int
	// ToCode and ToDrug are the sizes of the edge's two messages, per layer.
	ToCode, ToDrug []float32
	// Similarity is the pair's cosine before the first layer and after each.
	Similarity []float32
}

// Drug is the model's answer for one drug.
type Drug struct {
	query.Term
	Score                   float64
	Recommended, Prescribed bool
	// Continued says that the previous visit had it.
	Continued bool
	// Unseen drugs are in no training visit: they score 0 and count as missed.
	Unseen bool
	// Covered is false if the DDI table does not know the drug, which does not make it safe.
	Covered bool
	// BaseRate is the share of training visits that have it.
	BaseRate float64
	// For and Against list the visit's codes with a positive and a negative link
	// to it, strongest first. An empty For means "no cause found".
	For, Against []query.Term
	// DroppedFor is the kept drug whose pair cost it its place under the budget, or nil.
	DroppedFor *query.Term
	// Reasons has an entry per seen input, largest shift first. See Explanation.HasReasons.
	Reasons []Reason
}

// Outcome sets a recommendation against the real prescription.
type Outcome uint8

// The outcomes.
const (
	Neither Outcome = iota
	Hit
	Miss
	Extra
)

func (o Outcome) String() string { return [...]string{"", "hit", "missed", "extra"}[o] }

// Outcome says whether the drug is a hit, missed or extra.
func (d Drug) Outcome() Outcome {
	switch {
	case d.Recommended && d.Prescribed:
		return Hit
	case d.Prescribed:
		return Miss
	case d.Recommended:
		return Extra
	}
	return Neither
}

// Reason is how far one input moved a drug's score: the score, less the score
// that the model gives when the input is removed and the graph searched again.
type Reason struct {
	query.Term
	Shift float64
}

// DrugSet describes a set of drugs and its interactions.
type DrugSet struct {
	Size         int
	Interactions []Interaction
	// DDIRate is the share of the set's pairs that interact. It means nothing without Source.HasDDI.
	DDIRate float64
}

// Interaction is a pair from the DDI table.
type Interaction struct {
	A, B        query.Term
	Description string
}

// Stay returns the explained visit.
func (e *Explanation) Stay() Stay { return e.Timeline[e.Query.Visit] }

// Node finds an input of the visit, or returns nil.
func (e *Explanation) Node(code data.Code) *Node {
	for i := range e.Nodes[code.Kind] {
		if node := &e.Nodes[code.Kind][i]; node.ID == code {
			return node
		}
	}
	return nil
}

// Drug finds a drug of the vocabulary, or returns nil.
func (e *Explanation) Drug(code data.Code) *Drug {
	for i := range e.Drugs {
		if e.Drugs[i].ID == code {
			return &e.Drugs[i]
		}
	}
	return nil
}
