package report

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"causalmed/core/explain"
	"causalmed/core/query"
	"causalmed/data"
)

const (
	// Five layers fill the figure's width.
	nodeWidth   = 140.0
	layerGap    = 40.0
	nodeGap     = 12.0
	nodePadding = 7.0
	nameLines   = 3
)

// component is a connected part of the visit's graph, laid out on its own.
type component struct {
	nodes  []*explain.Node
	edges  []explain.Edge
	layers layering
	// routes runs parallel to edges.
	routes [][]*vertex
	height float64
}

func (c *component) width() float64 { return float64(len(c.layers))*(nodeWidth+layerGap) - layerGap }

// components returns the largest first, and lone codes last, by kind.
func components(e *explain.Explanation) []*component {
	nodes, edges := filter(causes(e), judged), filter(e.Edges, amongCauses)
	positions := positionsOf(nodes)
	g := simple.NewUndirectedGraph()
	for position := range nodes {
		g.AddNode(simple.Node(position))
	}
	for _, edge := range edges {
		g.SetEdge(simple.Edge{F: simple.Node(positions[edge.From]), T: simple.Node(positions[edge.To])})
	}
	groups := each(topo.ConnectedComponents(g), func(members []graph.Node) []int64 {
		return slices.Sorted(slices.Values(each(members, graph.Node.ID)))
	})
	slices.SortFunc(groups, func(a, b []int64) int {
		return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(nodes[a[0]].ID.Kind, nodes[b[0]].ID.Kind), cmp.Compare(a[0], b[0]))
	})
	return each(groups, func(group []int64) *component {
		return layOut(e, each(group, func(position int64) *explain.Node { return nodes[position] }), edges)
	})
}

func positionsOf(nodes []*explain.Node) map[data.Code]int {
	positions := map[data.Code]int{}
	for i, node := range nodes {
		positions[node.ID] = i
	}
	return positions
}

// layOut takes nodes in causal order, and those of the edges that join them.
func layOut(e *explain.Explanation, nodes []*explain.Node, edges []explain.Edge) *component {
	c, positions := &component{nodes: nodes}, positionsOf(nodes)
	var pairs [][2]int
	for _, edge := range edges {
		if from, inside := positions[edge.From]; inside {
			c.edges, pairs = append(c.edges, edge), append(pairs, [2]int{from, positions[edge.To]})
		}
	}
	var vertices []*vertex
	for i, layer := range assignLayers(len(nodes), pairs) {
		height := float64(len(nodeName(nodes[i])))*nameSize*leading + noteSize*leading + 10
		if _, above := nodeCode(e, nodes[i]); above {
			height += detailSize * leading
		}
		vertices = append(vertices, c.layers.add(i, layer, height))
	}
	c.routes = each(pairs, func(pair [2]int) []*vertex { return c.layers.connect(vertices[pair[0]], vertices[pair[1]]) })
	c.height = c.layers.arrange(nodeGap)
	return c
}

func nodeName(node *explain.Node) []string {
	return clip(plain(node.Label()), nodeWidth-2*nodePadding, nameLines, measure(nameSize))
}

// nodeCode returns the code to show, and whether it needs a line above the role.
// One that does not fit is left to the tip, since half a code is another code.
func nodeCode(e *explain.Explanation, node *explain.Node) (code string, above bool) {
	const room = nodeWidth - 2*nodePadding
	code, width := plain(node.Code), measure(detailSize)
	if node.Name == "" || width(code) > room {
		return "", false
	}
	return code, width(code+"  "+standing(e, node)) > room
}

// drawGraph puts each component on the grid of layers, as high and then as far left as it fits.
func (f *figure) drawGraph(parts []*component) {
	floors := slices.Repeat([]float64{f.y}, int((f.width+layerGap)/(nodeWidth+layerGap)))
	for _, part := range parts {
		span, best := len(part.layers), 0
		for first := range len(floors) - span + 1 {
			if slices.Max(floors[first:first+span]) < slices.Max(floors[best:best+span]) {
				best = first
			}
		}
		top := slices.Max(floors[best : best+span])
		f.drawComponent(part, point{figureMargin + float64(best)*(nodeWidth+layerGap), top})
		for layer := range span {
			floors[best+layer] = top + part.height + nodeGap
		}
	}
	f.y = slices.Max(floors) - nodeGap
}

// noteGraph names the codes that the graph leaves out, and explains what may puzzle.
func (f *figure) noteGraph() {
	f.note(when(len(f.e.Order) == 0, "This visit has no diagnosis and no procedure."))
	if slices.ContainsFunc(f.e.Edges, func(edge explain.Edge) bool { return edge.From.Kind != edge.To.Kind }) {
		f.note("Shades follow roles. A role counts only the edges to codes of the same kind.")
	}
	if rare := filter(causes(f.e), func(n *explain.Node) bool { return n.TooRare }); len(rare) > 0 {
		f.note(plain("Too rare to judge, so read as independent: " + labels(rare) + "."))
	}
	if unseen := filter(causes(f.e), func(n *explain.Node) bool { return n.Unseen }); len(unseen) > 0 {
		f.note(plain("Unseen in training, so ignored: " + labels(unseen) + "."))
	}
}

func (f *figure) drawComponent(c *component, corner point) {
	left := func(v *vertex) float64 { return corner.x + float64(v.layer)*(nodeWidth+layerGap) }
	for _, v := range slices.Concat(c.layers...) {
		if !v.isBend() {
			f.drawNode(c.nodes[v.item], point{left(v), corner.y + v.y - v.height/2}, v.height)
		}
	}
	const portStep = 9
	for i, route := range c.routes {
		path, end := "", point{}
		for j, to := range route[1:] {
			from := route[j]
			start := point{left(from) + nodeWidth, corner.y + from.port(from.out, to, portStep)}
			end = point{left(to), corner.y + to.port(to.in, from, portStep)}
			path += when(j == 0, "M") + when(j > 0, " L") + start.String() + curve(start, point{end.x - arrowLength, end.y})
		}
		f.drawEdge(c.edges[i], path, end)
	}
}

// drawEdge takes a path that stops an arrowhead short of its end.
func (f *figure) drawEdge(edge explain.Edge, path string, end point) {
	p := pen{Colour: inkColour, Width: 1.1}
	if edge.Directed {
		f.arrowhead(end, p.Colour)
		f.addLineKey("causes", p, true)
	} else {
		path += " L" + end.String()
		f.addLineKey("direction undetermined", p, false)
	}
	if edge.Negative {
		p.Dash = dashed
		f.addLineKey("negative association", p, false)
	}
	f.stroke(p, "%s", path)
}

// nodeStyle shows the kind by the corners and the role by the fill.
func nodeStyle(node *explain.Node) box {
	style := box{pen: pen{Colour: inkColour, Width: 0.9}, Fill: roleFills[node.Role], Tip: tip(node.Term)}
	if node.ID.Kind == data.Procedure {
		style.Radius = 11
	}
	return style
}

func tip(term query.Term) string {
	return plain(when(term.Name != "", term.Name+" · ") + term.Code)
}

func (f *figure) drawNode(node *explain.Node, corner point, height float64) {
	style := nodeStyle(node)
	f.rectangle(corner, nodeWidth, height, style)
	f.writeLines(point{corner.x + nodePadding, corner.y + 4}, nameSize, inkColour, nodeName(node))
	baseline := corner.y + height - 7
	f.write(point{corner.x + nodeWidth - nodePadding, baseline}, detailSize, inkColour, standing(f.e, node)).EndsHere = true
	if code, above := nodeCode(f.e, node); code != "" {
		if above {
			baseline -= detailSize * leading
		}
		f.write(point{corner.x + nodePadding, baseline}, detailSize, mutedColour, code)
	}
	f.addBoxKey(node.ID.Kind.String(), box{pen: style.pen, Fill: paperColour, Radius: style.Radius})
}
