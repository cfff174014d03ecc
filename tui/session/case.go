package session

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"causalmed/causal"
	"causalmed/core/explain"
	"causalmed/core/query"
	"causalmed/core/report"
	"causalmed/data"
	"causalmed/tui/ui"
)

// Case is the open visit.
type Case struct {
	// Query is what the user has asked for, and E the latest answer, which may
	// lag a moment behind. E is nil until the first answer.
	Query query.Question
	E     *explain.Explanation
	// Code is the selected input and Drug the selected drug, in every pane.
	Code, Drug data.Code
	// Stability asks for the bootstrap of the graph's edges.
	Stability bool

	// chosen says that Query is valid. Until then, the visit is the one wanted,
	// where the run has it, or else the run's first.
	chosen bool
	wanted *data.VisitID
	// asked is the snapshot that Query was last put to, and nil if it has changed since.
	asked *query.Run
	// answeredBy is the snapshot that E came from.
	answeredBy *query.Run
	// stuck says that a request failed, and is not to be repeated until something changes.
	stuck bool
	err   error
	job   ui.Job
}

// none is a selection of nothing.
var none = data.Code{Index: -1}

// reset forgets all but what is given.
func (c *Case) reset(to Case) {
	c.job.Cancel()
	*c = to
	c.Code, c.Drug = none, none
}

func (c *Case) carryOver() {
	wanted := c.wanted
	if c.E != nil {
		wanted = &data.VisitID{Patient: c.E.Patient, Visit: c.E.Stay().ID}
	}
	c.reset(Case{wanted: wanted})
}

// Open turns to another visit. The budget stays.
func (c *Case) Open(q query.Question) {
	q.Budget = c.Query.Budget
	c.reset(Case{Query: q, chosen: true})
}

// OpenFirst turns to the run's first visit, which is its featured one if it has any.
// The screen keeps the old answer until the new one comes.
func (c *Case) OpenFirst() {
	c.Ask(func(q *query.Question) { *q = query.Question{} })
	c.chosen, c.wanted = false, nil
}

// Opened reports whether E is of the visit that was last opened.
func (c *Case) Opened() bool { return c.chosen && c.E != nil }

// Ask changes the query. The screen keeps the old answer until the new one comes.
func (c *Case) Ask(change func(q *query.Question)) {
	c.Query.Edits = slices.Clone(c.Query.Edits) // the last answer shares them
	change(&c.Query)
	c.job.Cancel()
	c.asked = nil
}

// Select selects an input. A previous drug is also a drug.
func (c *Case) Select(code data.Code) {
	if c.Code = code; code.Kind == data.Medication {
		c.Drug = code
	}
}

// UpdateCase starts the next piece of work that the open visit lacks: its
// explanation first, and then the slower parts.
func (s *Session) UpdateCase() tea.Cmd {
	c, r := &s.Case, s.Run
	switch {
	case !s.Ready():
		return nil
	case c.asked != r:
		c.asked, c.stuck = r, false
		q, chosen, wanted := c.Query, c.chosen, c.wanted
		return ui.Start(&c.job, func(context.Context) (*explain.Explanation, error) {
			if !chosen {
				q = locate(r, wanted)
			}
			return explain.Visit(r, q)
		}, s.answered)
	case c.job.Busy() || c.stuck:
		return nil
	case !c.E.HasReasons:
		return s.deepen(explain.WithReasons)
	case c.Stability && !c.E.HasStability:
		return s.deepen(explain.WithStability)
	}
	return nil
}

func locate(r *query.Run, wanted *data.VisitID) query.Question {
	if wanted != nil {
		if q, err := query.Locate(r, wanted.Patient, wanted.Visit); err == nil {
			return q
		}
	}
	return query.Rows(r)[0].Query
}

func (s *Session) deepen(with func(context.Context, *query.Run, *explain.Explanation) (*explain.Explanation, error)) tea.Cmd {
	r, e := s.Case.answeredBy, s.Case.E
	return ui.Start(&s.Case.job, func(ctx context.Context) (*explain.Explanation, error) { return with(ctx, r, e) }, s.answered)
}

func (s *Session) answered(e *explain.Explanation, err error) tea.Cmd {
	c := &s.Case
	c.err, c.stuck = err, err != nil
	switch {
	case err == nil:
		c.E, c.Query, c.chosen, c.answeredBy = e, e.Query, true, c.asked
		c.keepSelection()
	case c.E != nil:
		c.Query, c.chosen = c.E.Query, true // take back what could not be answered
		s.Fail(err)
	}
	return nil
}

// keepSelection moves a selection that the visit lacks to its first cause and its first drug.
func (c *Case) keepSelection() {
	if c.E.Drug(c.Drug) == nil && len(c.E.Drugs) > 0 {
		c.Drug = c.E.Drugs[0].ID
	}
	if c.E.Node(c.Code) != nil {
		return
	}
	c.Code = none
	for _, nodes := range c.E.Nodes {
		if len(nodes) > 0 {
			c.Code = nodes[max(slices.IndexFunc(nodes, func(n explain.Node) bool { return n.Role == causal.Causal }), 0)].ID
			return
		}
	}
}

// WaitingForCase says why there is no explanation to show yet.
func (s *Session) WaitingForCase() string {
	if s.Case.err != nil {
		return s.Case.err.Error()
	}
	return s.Waiting()
}

// Save writes the open visit to a new file in the working folder, with its reasons even if the screen does not have them yet.
func (s *Session) Save(format report.Format) tea.Cmd {
	r, e := s.Case.answeredBy, s.Case.E
	return s.attempt(func(ctx context.Context) (outcome string, err error) {
		if !e.HasReasons {
			if e, err = explain.WithReasons(ctx, r, e); err != nil {
				return "", err
			}
		}
		path, err := report.Save(".", e, format)
		return "Saved " + path, err
	})
}

// Cursor returns the position of a code among some terms, or 0 if it is not there.
func Cursor(terms []query.Term, code data.Code) int {
	return max(slices.IndexFunc(terms, func(t query.Term) bool { return t.ID == code }), 0)
}

// Step returns the code that is some steps from another among terms, of which there must be some.
func Step(terms []query.Term, code data.Code, step int) data.Code {
	return terms[ui.Clamp(Cursor(terms, code)+step, len(terms))].ID
}
