package report

import (
	"fmt"
	"math"
	"slices"

	"causalmed/core/explain"
	"causalmed/core/query"
	"causalmed/data"
)

// The drugs panel, from left to right: causes, curves, level stubs that carry
// the effects, drugs, and arcs between those that interact.
const (
	causeWidth = 190.0
	curveWidth = 165.0
	stubWidth  = 76.0
	drugWidth  = 355.0
	arcWidth   = figureWidth - causeWidth - curveWidth - stubWidth - drugWidth

	causeLeft = figureMargin
	stubLeft  = causeLeft + causeWidth + curveWidth
	drugLeft  = stubLeft + stubWidth

	drugNameWidth = 205.0
	scoreBarWidth = 56.0
	linkStep      = 16.0
	rowGap        = 5.0
	// removedShown is how many removed associations fit without hiding the links.
	removedShown = 6
	// mostArcs is how many interactions the eye can trace. More are listed instead.
	mostArcs = 5
)

// drawDrugs returns the missed drugs that it left out, for having no link to draw.
func (f *figure) drawDrugs() (leftOut []explain.Drug) {
	drugs := drugsInPlay(f.e)
	evidence := evidenceOn(f.e, drugs)
	lost := removed(evidence)
	shown := slices.Concat(links(evidence), lost[:min(len(lost), removedShown)])
	degree := map[data.Code]int{}
	for _, x := range shown {
		degree[x.Cause.ID]++
		degree[x.Drug.ID]++
	}
	nodes := filter(causes(f.e), func(n *explain.Node) bool { return degree[n.ID] > 0 })
	drawn := func(d explain.Drug) bool { return d.Recommended || d.DroppedFor != nil || degree[d.ID] > 0 }
	drugs, leftOut = filter(drugs, drawn), slices.DeleteFunc(drugs, drawn)

	// Drugs with no link are listed below the others, and take no part in the layout.
	var layers layering
	placed := map[data.Code]*vertex{}
	for i, node := range nodes {
		placed[node.ID] = layers.add(i, 0, rowHeight(causeName(node)))
	}
	for i, drug := range drugs {
		if degree[drug.ID] > 0 {
			placed[drug.ID] = layers.add(i, 1, max(rowHeight(drugName(drug)), linkStep*float64(degree[drug.ID]+1)-6))
		}
	}
	for _, x := range shown {
		layers.connect(placed[x.Cause.ID], placed[x.Drug.ID])
	}
	bottom := f.y + layers.arrange(rowGap) + rowGap
	for _, v := range slices.Concat(layers...) {
		v.y += f.y
	}
	for _, drug := range drugs {
		if degree[drug.ID] == 0 {
			height := rowHeight(drugName(drug))
			placed[drug.ID] = &vertex{height: height, y: bottom + height/2}
			bottom += height + rowGap
			f.write(point{drugLeft - 8, placed[drug.ID].y + 3.5}, noteSize, mutedColour, indication(drug)).EndsHere = true
		}
	}

	for _, node := range nodes {
		f.drawRow(causeLeft, causeWidth, placed[node.ID], nodeStyle(node), causeName(node))
	}
	for _, x := range shown {
		f.drawLink(x, placed[x.Cause.ID], placed[x.Drug.ID], len(lost))
	}
	for _, drug := range drugs {
		f.drawDrug(drug, placed[drug.ID])
	}
	for _, pair := range f.e.Recommended.Interactions {
		f.drawInteraction(placed[pair.A.ID].y, placed[pair.B.ID].y, bottom-f.y)
	}
	f.y = bottom - rowGap
	return leftOut
}

func causeName(node *explain.Node) []string {
	return clip(plain(node.Label()), causeWidth-2*nodePadding, 2, measure(nameSize))
}

func drugName(drug explain.Drug) []string {
	return clip(plain(drug.Label()), drugNameWidth, 2, measure(nameSize))
}

func rowHeight(name []string) float64 { return float64(len(name))*nameSize*leading + 8 }

func (f *figure) drawRow(left, width float64, v *vertex, style box, name []string) {
	f.rectangle(point{left, v.y - v.height/2}, width, v.height, style)
	f.writeLines(point{left + nodePadding, v.y - float64(len(name))*nameSize*leading/2}, nameSize, inkColour, name)
}

func (f *figure) drawLink(x explain.Evidence, cause, drug *vertex, removedInAll int) {
	start := point{causeLeft + causeWidth, cause.port(cause.out, drug, 4)}
	// Each label stands above its stub, so the stubs sit a little low.
	end := point{drugLeft, drug.port(drug.in, cause, linkStep) + 4}
	p := pen{Colour: linkColour, Width: length(0.7 + 1.8*math.Abs(x.Effect))}
	text, stop := signed(x.Effect), drugLeft-arrowLength
	switch {
	case !x.Linked:
		p, stop = pen{Colour: mutedColour, Dash: dotted, Width: 1.1}, drugLeft
		text = signed(x.Crude) + " → " + text
		f.addLineKey("removed by adjustment: crude → adjusted"+
			when(removedInAll > removedShown, fmt.Sprintf(" (largest %d of %d)", removedShown, removedInAll)), p, false)
	case x.Effect < 0:
		p.Dash = dashed
		f.addLineKey("makes the drug less likely", pen{linkColour, dashed, 1.4}, true)
	default:
		f.addLineKey("adjusted effect on the chance of the drug", pen{Colour: linkColour, Width: 1.8}, true)
	}
	f.stroke(p, "M%v %s H%v", start, curve(start, point{stubLeft, end.y}), length(stop))
	if x.Linked {
		f.arrowhead(end, p.Colour)
	}
	f.write(point{drugLeft - arrowLength - 1, end.y - 3}, detailSize, p.Colour, text).EndsHere = true
}

func (f *figure) drawDrug(drug explain.Drug, v *vertex) {
	style, meaning := box{pen: pen{Colour: inkColour, Width: 0.9}, Fill: drugFill, Radius: 3, Tip: tip(drug.Term)}, "recommended"
	if !drug.Recommended {
		style.Colour, style.Dash, style.Fill, meaning = mutedColour, "3 2", paperColour, "not recommended"
	}
	f.drawRow(drugLeft, drugWidth, v, style, drugName(drug))
	f.addBoxKey(meaning, style)

	left := drugLeft + 2*nodePadding + drugNameWidth
	f.drawScore(point{left, v.y}, scoreBarWidth, drug.Score)
	f.addKey(otherKeys, "score, against the threshold", func(at point) { f.drawScore(at, keySample, (1+f.e.Threshold)/2) })
	f.write(point{left + scoreBarWidth + 5, v.y + 3.7}, noteSize, inkColour, fixed(drug.Score))
	result := outcome(f.e, drug)
	if drug.DroppedFor != nil {
		result = "dropped"
	}
	if result != "" {
		f.write(point{drugLeft + drugWidth - 5, v.y + 3.7}, noteSize, mutedColour, result).EndsHere = true
	}
}

func (f *figure) drawScore(at point, width, score float64) {
	f.rectangle(point{at.x, at.y - 3}, width, 6, box{Fill: "#dcd8cd"})
	f.rectangle(point{at.x, at.y - 3}, width*score, 6, box{Fill: barColour})
	f.rectangle(point{at.x + width*f.e.Threshold - 0.5, at.y - 5.5}, 1, 11, box{Fill: inkColour})
}

// drawInteraction bows further out the further apart the drugs are, so that arcs nest.
func (f *figure) drawInteraction(y1, y2, panelHeight float64) {
	const least, x = 14, drugLeft + drugWidth + 4
	bow := least + (arcWidth-least)*math.Abs(y2-y1)/panelHeight*1.25
	p := pen{Colour: ddiColour, Width: 1.3}
	f.dot(point{x, y1}, p.Colour)
	f.dot(point{x, y2}, p.Colour)
	if len(f.e.Recommended.Interactions) > mostArcs {
		f.addKey(otherKeys, "in an interacting pair, as listed below", func(at point) { f.dot(point{at.x + keySample - 3, at.y}, p.Colour) })
		return
	}
	f.stroke(p, "M%v C%v %v %v", point{x, y1}, point{x + bow, y1}, point{x + bow, y2}, point{x, y2})
	f.addKey(otherKeys, "recommended drugs that interact", func(at point) {
		f.stroke(p, "M%v h%v", point{at.x + 3, at.y}, length(keySample-6))
		f.dot(point{at.x + 3, at.y}, p.Colour)
		f.dot(point{at.x + keySample - 3, at.y}, p.Colour)
	})
}

// listInteractions names each pair once, if they are too many for arcs.
func (f *figure) listInteractions() {
	pairs := f.e.Recommended.Interactions
	if len(pairs) <= mostArcs {
		return
	}
	for _, drug := range f.e.Drugs {
		own := filter(pairs, func(pair explain.Interaction) bool { return pair.A.ID == drug.ID })
		partners := each(own, func(pair explain.Interaction) query.Term { return pair.B })
		f.note(when(len(own) > 0, plain("• "+drug.Label()+" × "+labels(partners))))
	}
}
