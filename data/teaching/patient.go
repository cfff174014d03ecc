package teaching

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"causalmed/data"
)

// A patient has some chances to come back after the first visit. These give
// 2.4 visits on average, as in the paper's MIMIC-III.
const (
	chancesToReturn = 7
	returnRate      = 0.2
)

const maxTries = 1000

// drawPatient returns the codes of each visit of a new patient.
//
// The patient has a susceptibility to each code: a uniform number, which the
// code's chance must exceed. A chronic disease keeps that number from visit to
// visit. So it persists, yet each visit on its own follows the tables exactly.
func (w *World) drawPatient(random *rand.Rand) ([][]int, error) {
	susceptibility := make([]float64, len(w.codes))
	stays := 1
	for range chancesToReturn {
		if random.Float64() < returnRate {
			stays++
		}
	}
	var visits [][]int
	for tries := 0; len(visits) < stays; tries++ {
		if tries == maxTries {
			return nil, fmt.Errorf("in this world %d visits in a row lack a diagnosis or a drug: raise some rates", maxTries)
		}
		for i, code := range w.codes {
			if len(visits) == 0 || random.Float64() >= code.lasts {
				susceptibility[i] = random.Float64()
			}
		}
		// Nobody is admitted with nothing wrong or nothing to take.
		if visit := w.express(susceptibility); w.has(visit, data.Diagnosis) && w.has(visit, data.Medication) {
			visits, tries = append(visits, visit), -1
		}
	}
	return visits, nil
}

// express returns the codes that a visit has, deciding causes before their effects.
func (w *World) express(susceptibility []float64) []int {
	present := make([]bool, len(w.codes))
	var visit []int
	for _, i := range w.order {
		if susceptibility[i] < w.codes[i].chance(present) {
			present[i] = true
			visit = append(visit, i)
		}
	}
	return visit
}

// chance is a noisy OR of the code's causes, which any inhibitor may veto.
func (c *code) chance(present []bool) float64 {
	off, allowed := 1-c.rate, 1.0
	for _, cause := range c.causes {
		switch {
		case !present[cause.source]:
		case cause.strength > 0:
			off *= 1 - cause.strength
		default:
			allowed *= 1 + cause.strength
		}
	}
	return (1 - off) * allowed
}

func (w *World) has(visit []int, kind data.Kind) bool {
	return slices.ContainsFunc(visit, func(i int) bool { return w.codes[i].Kind == kind })
}
