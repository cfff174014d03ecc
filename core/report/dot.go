package report

import (
	"bytes"
	"fmt"
	"strings"

	"gonum.org/v1/gonum/graph/encoding"
	"gonum.org/v1/gonum/graph/encoding/dot"
	"gonum.org/v1/gonum/graph/simple"

	"causalmed/core/explain"
	"causalmed/core/query"
	"causalmed/data"
)

const dotLabelWidth = 26

// writeDOT writes the visit's graph, its links to the recommended drugs and their interactions.
func writeDOT(out *bytes.Buffer, e *explain.Explanation) error {
	g := &dotGraph{DirectedGraph: simple.NewDirectedGraph(), nodes: map[data.Code]dotNode{}, caption: dotCaption(e)}
	for _, node := range causes(e) {
		style := "filled" + when(node.ID.Kind == data.Procedure, ",rounded") + when(!judged(node), ",dashed")
		g.add(node.Term, standing(e, node), "style", style, "fillcolor", roleFills[node.Role])
	}
	drugs := filter(e.Drugs, func(d explain.Drug) bool { return d.Recommended })
	for _, drug := range drugs {
		g.add(drug.Term, strings.TrimSpace(fixed(drug.Score)+" "+outcome(e, drug)), "shape", "note", "style", "filled", "fillcolor", drugFill)
	}
	for _, edge := range filter(e.Edges, amongCauses) {
		g.join(edge.From, edge.To, "dir", when(!edge.Directed, "none"), "style", when(edge.Negative, "dashed"))
	}
	for _, link := range links(evidenceOn(e, drugs)) {
		g.join(link.Cause.ID, link.Drug.ID, "label", signed(link.Effect), "color", linkColour, "style", when(link.Effect < 0, "dashed"))
	}
	for _, pair := range e.Recommended.Interactions {
		g.join(pair.A.ID, pair.B.ID, "dir", "both", "arrowhead", "dot", "arrowtail", "dot", "color", ddiColour, "constraint", "false")
	}
	encoded, err := dot.Marshal(g, "visit", "", "  ")
	out.Write(append(encoded, '\n'))
	return err
}

func dotCaption(e *explain.Explanation) string {
	var lines []string
	for _, text := range []string{
		title(e) + when(e.Source.Synthetic, " ["+syntheticBadge+"]"), provenance(e), whatIf(e),
		"No arrowhead: direction undetermined. Dashed: negative. Numbers: effects on prescribing.",
		when(e.Source.HasDDI, "Dots at both ends: the drugs interact. ") + interactionCaveat(e),
		explain.Disclaimer + ".",
	} {
		if text != "" {
			lines = append(lines, wrap(text, textWidth, columns)...)
		}
	}
	return strings.Join(lines, "\n")
}

type dotGraph struct {
	*simple.DirectedGraph
	nodes   map[data.Code]dotNode
	caption string
}

type dotNode struct {
	simple.Node
	*dotAttributes
	id string
}

type dotEdge struct {
	simple.Edge
	*dotAttributes
}

type dotAttributes []encoding.Attribute

func (a *dotAttributes) Attributes() []encoding.Attribute { return *a }

func (n dotNode) DOTID() string { return n.id }

func (g *dotGraph) DOTAttributers() (graph, node, edge encoding.Attributer) {
	const font = "Helvetica"
	return attributes("label", g.caption, "rankdir", "LR", "fontname", font, "fontsize", "10"),
		attributes("shape", "box", "fontname", font, "fontsize", "11"),
		attributes("fontname", font, "fontsize", "10", "arrowsize", "0.7")
}

func (g *dotGraph) add(term query.Term, detail string, keysAndValues ...string) {
	const nameLines = 4
	lines := clip(plain(term.Label()), dotLabelWidth, nameLines, columns)
	if term.Name != "" {
		detail = clip(plain(term.Code), dotLabelWidth, 1, columns)[0] + " · " + detail
	}
	label := strings.Join(append(lines, detail), "\n")
	// The position keeps ids apart that would be the same once spelled out.
	position := len(g.nodes)
	id := dotQuote(fmt.Sprintf("%d %s %s", position+1, term.ID.Kind, plain(term.Code)))
	g.nodes[term.ID] = dotNode{simple.Node(position), attributes(append([]string{"label", label}, keysAndValues...)...), id}
	g.AddNode(g.nodes[term.ID])
}

func (g *dotGraph) join(from, to data.Code, keysAndValues ...string) {
	g.SetEdge(dotEdge{simple.Edge{F: g.nodes[from], T: g.nodes[to]}, attributes(keysAndValues...)})
}

// attributes leaves out those with an empty value.
func attributes(keysAndValues ...string) *dotAttributes {
	var list dotAttributes
	for i := 0; i < len(keysAndValues); i += 2 {
		if value := keysAndValues[i+1]; value != "" {
			list = append(list, encoding.Attribute{Key: keysAndValues[i], Value: dotQuote(value)})
		}
	}
	return &list
}

var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`)

// dotQuote quotes a value before gonum sees it. Gonum would pass <b>this</b> on
// as markup and write Go's escapes, and Graphviz reads entities even in quotes.
func dotQuote(text string) string { return `"` + dotEscapes.Replace(text) + `"` }
