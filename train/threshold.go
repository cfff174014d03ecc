package train

// thresholdSteps makes the candidate thresholds whole hundredths.
const thresholdSteps = 100

// bestThreshold returns the hundredth that gives the best Jaccard. Of equals it
// takes the highest, which recommends the fewest drugs.
func bestThreshold(histories []History, predictions []Prediction) float64 {
	var jaccard [thresholdSteps]float64
	for _, history := range histories {
		labelled := CountLabelled(history)
		for t, visit := range Labelled(history) {
			// Counting the scores by hundredth gives every threshold's set at once.
			var drugs, hits [thresholdSteps + 1]int
			for _, score := range predictions[t].Scores {
				drugs[int(float64(score)*thresholdSteps)]++
			}
			for _, drug := range visit.Prescribed {
				if int(drug) < len(predictions[t].Scores) {
					hits[int(float64(predictions[t].Scores[drug])*thresholdSteps)]++
				}
			}
			for step := thresholdSteps - 1; step > 0; step-- {
				drugs[step] += drugs[step+1]
				hits[step] += hits[step+1]
				union := max(drugs[step]+len(visit.Prescribed)-hits[step], 1)
				jaccard[step] += float64(hits[step]) / float64(union*labelled)
			}
		}
		predictions = predictions[len(history):]
	}
	best := thresholdSteps - 1
	for step := best - 1; step > 0; step-- {
		if jaccard[step] > jaccard[best] {
			best = step
		}
	}
	return float64(best) / thresholdSteps
}
