package report

import (
	"bytes"
	"encoding/json"
	"fmt"

	"causalmed/causal"
	"causalmed/core/explain"
	"causalmed/core/query"
	"causalmed/core/render"
	"causalmed/data"
)

// In the JSON, an empty list is [] and null means "not known": there is no DDI
// table, the model has no such part, or that part was not computed.
type jsonVisit struct {
	Patient   string     `json:"patient"`
	Visit     string     `json:"visit"`
	Number    int        `json:"visit_number"`
	Visits    int        `json:"visits"`
	Time      string     `json:"time"`
	Split     data.Split `json:"split"`
	Cohort    string     `json:"cohort"`
	Synthetic bool       `json:"synthetic"`
	Notice    string     `json:"notice"`
	Model     string     `json:"model"`
	Epoch     int        `json:"epoch"`
	Final     bool       `json:"final"`
	Threshold float64    `json:"threshold"`
	Budget    *float64   `json:"ddi_budget"`
	Price     float64    `json:"ddi_price"`
	Jaccard   *float64   `json:"jaccard"`

	WhatIf *jsonWhatIf `json:"what_if,omitempty"`

	Graph         jsonGraph        `json:"graph"`
	PreviousDrugs jsonGraph        `json:"previous_drugs"`
	RoleWeights   []jsonRoleWeight `json:"role_weights"`
	Relations     *jsonRelations   `json:"relations"`
	Drugs         []jsonDrug       `json:"drugs"`

	HasDDI          bool           `json:"has_ddi_table"`
	DDIPairs        []jsonPair     `json:"ddi_pairs"`
	DDIRate         *float64       `json:"ddi_rate"`
	Coverage        *float64       `json:"ddi_coverage"`
	PrescribedPairs []jsonPair     `json:"prescribed_ddi_pairs"`
	TrueDDIRate     *float64       `json:"true_ddi_rate"`
	TrueCoverage    *float64       `json:"true_ddi_coverage"`
	Evidence        []jsonEvidence `json:"evidence"`
}

type jsonTerm struct {
	Kind data.Kind `json:"kind"`
	Code string    `json:"code"`
	Name string    `json:"name"`
}

type jsonWhatIf struct {
	Notice  string     `json:"notice"`
	Added   []jsonTerm `json:"added"`
	Removed []jsonTerm `json:"removed"`
	Gained  []string   `json:"drugs_gained"`
	Lost    []string   `json:"drugs_lost"`
}

type jsonGraph struct {
	Nodes  []jsonNode `json:"nodes"`
	Edges  []jsonEdge `json:"edges"`
	Missed []jsonEdge `json:"missed_true_edges,omitzero"`
}

type jsonNode struct {
	jsonTerm
	Role        causal.Role      `json:"role"`
	Weight      float64          `json:"weight"`
	Visits      *int             `json:"training_visits"`
	Unseen      bool             `json:"unseen"`
	TooRare     bool             `json:"too_rare"`
	Appearances []jsonAppearance `json:"appearances"`
}

type jsonAppearance struct {
	Visit  string      `json:"visit"`
	Role   causal.Role `json:"role"`
	Weight float64     `json:"weight"`
}

type jsonEdge struct {
	SourceKind data.Kind      `json:"source_kind"`
	Source     string         `json:"source"`
	TargetKind data.Kind      `json:"target_kind"`
	Target     string         `json:"target"`
	Directed   bool           `json:"directed"`
	Negative   bool           `json:"negative"`
	Verdict    string         `json:"verdict,omitempty"`
	Stability  *jsonStability `json:"stability,omitempty"`
}

type jsonStability struct {
	Present       float64 `json:"present"`
	SameDirection float64 `json:"same_direction"`
}

type jsonRoleWeight struct {
	Kind   data.Kind   `json:"kind"`
	Role   causal.Role `json:"role"`
	Weight float64     `json:"weight"`
}

type jsonRelations struct {
	Basis  string         `json:"basis"`
	Bounds []float64      `json:"type_bounds"`
	Edges  []jsonRelation `json:"edges"`
}

type jsonRelation struct {
	Kind       data.Kind `json:"kind"`
	Code       string    `json:"code"`
	Drug       string    `json:"drug"`
	Type       int       `json:"type"`
	ToCode     []float32 `json:"message_to_code"`
	ToDrug     []float32 `json:"message_to_drug"`
	Similarity []float32 `json:"similarity"`
}

type jsonDrug struct {
	Code        string       `json:"code"`
	Name        string       `json:"name"`
	Score       float64      `json:"score"`
	Recommended bool         `json:"recommended"`
	Prescribed  bool         `json:"prescribed"`
	Continued   bool         `json:"continued"`
	Unseen      bool         `json:"unseen"`
	Covered     bool         `json:"ddi_covered"`
	For         []jsonTerm   `json:"for"`
	Against     []jsonTerm   `json:"against"`
	BaseRate    *float64     `json:"base_rate"`
	DroppedFor  string       `json:"dropped_for,omitempty"`
	Reasons     []jsonReason `json:"reasons,omitzero"`
}

type jsonReason struct {
	Kind  data.Kind `json:"kind"`
	Code  string    `json:"code"`
	Shift float64   `json:"shift"`
}

type jsonPair struct {
	A           string `json:"drug_a"`
	B           string `json:"drug_b"`
	Description string `json:"description"`
}

type jsonEvidence struct {
	Kind    data.Kind `json:"kind"`
	Code    string    `json:"code"`
	Drug    string    `json:"drug"`
	Verdict string    `json:"verdict,omitempty"`
	// These are null for a pair with too few visits.
	Visits   *int          `json:"visits"`
	Together *int          `json:"together"`
	Estimate *jsonEstimate `json:"estimate"`
}

type jsonEstimate struct {
	Effect       float64    `json:"effect"`
	SE           float64    `json:"se"`
	Low          float64    `json:"low"`
	High         float64    `json:"high"`
	Crude        float64    `json:"crude"`
	Cooccurrence float64    `json:"cooccurrence"`
	Linked       bool       `json:"linked"`
	Removed      bool       `json:"removed"`
	AdjustedFor  []jsonTerm `json:"adjusted_for"`
	Stratified   bool       `json:"stratified"`
	Backdoor     *jsonTerm  `json:"backdoor,omitempty"`
	Path         string     `json:"path,omitempty"`
}

func encodeJSON(e *explain.Explanation) ([]byte, error) {
	encoded, err := json.MarshalIndent(toJSON(e), "", "  ")
	var out bytes.Buffer
	// The encoder leaves some characters that a terminal obeys, such as DEL and
	// the bidirectional overrides. They stand only in strings, where \u is exact.
	for _, r := range string(encoded) {
		if r > '~' && render.Plain(string(r)) != string(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return append(out.Bytes(), '\n'), err
}

func toJSON(e *explain.Explanation) jsonVisit {
	visit := jsonVisit{
		Patient: e.Patient, Visit: e.Stay().ID, Number: e.Query.Visit + 1, Visits: len(e.Timeline), Time: e.Stay().Time,
		Split: e.Split, Cohort: e.Source.Cohort, Synthetic: e.Source.Synthetic, Notice: render.Disclaimer,
		Model: e.Source.Model, Epoch: e.Source.Epoch, Final: e.Source.Final,
		Threshold: e.Threshold, Budget: e.Query.Budget, Price: e.Price, Jaccard: known(e.HasPrescription(), e.Jaccard),
		WhatIf:        whatIfToJSON(e),
		Graph:         graphToJSON(e, e.Causes(), false),
		PreviousDrugs: graphToJSON(e, e.Nodes[data.Medication], true),
		RoleWeights:   roleWeightsToJSON(e),
		Relations:     relationsToJSON(e),
		Drugs:         explain.Each(e.Drugs, func(d explain.Drug) jsonDrug { return drugToJSON(e, d) }),
		HasDDI:        e.Source.HasDDI,
		Evidence:      explain.Each(e.Pairs(e.Drugs), evidenceToJSON),
	}
	if e.Source.HasDDI {
		visit.DDIPairs, visit.DDIRate, visit.Coverage = explain.Each(e.Recommended.Interactions, pairToJSON), &e.Recommended.DDIRate, &e.Recommended.Coverage
	}
	if e.Source.HasDDI && e.HasPrescription() {
		visit.PrescribedPairs, visit.TrueDDIRate, visit.TrueCoverage = explain.Each(e.Prescribed.Interactions, pairToJSON), &e.Prescribed.DDIRate, &e.Prescribed.Coverage
	}
	return visit
}

// known is null unless the value is.
func known[T any](is bool, value T) *T {
	if is {
		return &value
	}
	return nil
}

func termToJSON(t query.Term) jsonTerm { return jsonTerm{t.ID.Kind, t.Code, t.Name} }

func pairToJSON(p explain.Interaction) jsonPair { return jsonPair{p.A.Code, p.B.Code, p.Description} }

func whatIfToJSON(e *explain.Explanation) *jsonWhatIf {
	if e.Before == nil {
		return nil
	}
	changes := e.Changes()
	code := func(d explain.Drug) string { return d.Code }
	return &jsonWhatIf{render.WhatIfCaveat, explain.Each(changes.Added, termToJSON), explain.Each(changes.Removed, termToJSON),
		explain.Each(changes.Gained, code), explain.Each(changes.Lost, code)}
}

func graphToJSON(e *explain.Explanation, nodes []explain.Node, amongDrugs bool) jsonGraph {
	within := func(edge explain.Edge) bool { return edge.AmongDrugs() == amongDrugs }
	nodeToJSON := func(n explain.Node) jsonNode {
		return jsonNode{termToJSON(n.Term), n.Role, n.Weight, known(!n.TooRare, n.Visits), n.Unseen, n.TooRare,
			explain.Each(n.Appearances, func(a explain.Appearance) jsonAppearance {
				return jsonAppearance{e.Timeline[a.Visit].ID, a.Role, a.Weight}
			})}
	}
	edgeToJSON := func(edge explain.Edge) jsonEdge {
		converted := jsonEdge{edge.From.Kind, e.Node(edge.From).Code, edge.To.Kind, e.Node(edge.To).Code,
			edge.Directed, edge.Negative, edge.Verdict.String(), nil}
		if e.HasStability && edge.Verdict != explain.Missed {
			converted.Stability = &jsonStability{edge.Present, edge.SameDirection}
		}
		return converted
	}
	graph := jsonGraph{Nodes: explain.Each(nodes, nodeToJSON), Edges: explain.Each(explain.Keep(e.Edges, within), edgeToJSON)}
	if e.Source.HasTruth {
		graph.Missed = explain.Each(explain.Keep(e.Missed, within), edgeToJSON)
	}
	return graph
}

func roleWeightsToJSON(e *explain.Explanation) []jsonRoleWeight {
	if e.RoleWeights == nil {
		return nil
	}
	var weights []jsonRoleWeight
	for _, kind := range data.Kinds {
		for role, weight := range e.RoleWeights[kind] {
			weights = append(weights, jsonRoleWeight{kind, causal.Role(role), weight})
		}
	}
	return weights
}

func relationsToJSON(e *explain.Explanation) *jsonRelations {
	if e.Relations == nil {
		return nil
	}
	relations := &jsonRelations{"effect", append([]float64{}, e.Relations.Bounds...), []jsonRelation{}}
	if e.Relations.Cooccurrence {
		relations.Basis = "cooccurrence"
	}
	for x, r := range e.Related() {
		relations.Edges = append(relations.Edges, jsonRelation{x.Cause.ID.Kind, x.Cause.Code, x.Drug.Code, r.Type, r.ToCode, r.ToDrug, r.Similarity})
	}
	return relations
}

func drugToJSON(e *explain.Explanation, d explain.Drug) jsonDrug {
	drug := jsonDrug{
		Code: d.Code, Name: d.Name, Score: d.Score, Recommended: d.Recommended, Prescribed: d.Prescribed,
		Continued: d.Continued, Unseen: d.Unseen, Covered: d.Covered, For: explain.Each(d.For, termToJSON),
		Against: explain.Each(d.Against, termToJSON), BaseRate: known(!d.TooRare, d.BaseRate),
	}
	if d.DroppedFor != nil {
		drug.DroppedFor = d.DroppedFor.Code
	}
	if e.HasReasons {
		drug.Reasons = explain.Each(d.Reasons, func(r explain.Reason) jsonReason { return jsonReason{r.ID.Kind, r.Code, r.Shift} })
	}
	return drug
}

func evidenceToJSON(x explain.Evidence) jsonEvidence {
	evidence := jsonEvidence{x.Cause.ID.Kind, x.Cause.Code, x.Drug.Code, x.Verdict.String(), nil, nil, nil}
	if !x.Enough {
		return evidence
	}
	evidence.Visits, evidence.Together, evidence.Estimate = &x.Visits, &x.Together, &jsonEstimate{
		Effect: x.Effect, SE: x.SE, Low: x.Low, High: x.High, Crude: x.Crude, Cooccurrence: x.Cooccurrence,
		Linked: x.Linked, Removed: x.Removed, AdjustedFor: explain.Each(x.AdjustedFor, termToJSON), Stratified: x.Stratified,
		Path: [...]string{explain.BackdoorPath: "backdoor", explain.IndirectPath: "indirect"}[x.Route],
	}
	if x.Backdoor != nil {
		evidence.Estimate.Backdoor = new(termToJSON(*x.Backdoor))
	}
	return evidence
}
