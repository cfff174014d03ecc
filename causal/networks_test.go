package causal_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"causalmed/data"
)

// mechanism draws how a variable depends on so many parents: the chance of each of its states, given theirs.
type mechanism func(random *rand.Rand, parents int) func(states []int) []float64

// tables draws each row of a table at random. A low concentration makes them nearly certain.
func tables(states int, concentration float64) mechanism {
	return func(random *rand.Rand, _ int) func([]int) []float64 {
		rows, dirichlet := map[int][]float64{}, distmv.NewDirichlet(slices.Repeat([]float64{concentration}, 2+random.IntN(states-1)), random)
		return func(parents []int) []float64 {
			key := 0
			for _, state := range parents {
				key = key*states + state
			}
			if rows[key] == nil {
				rows[key] = dirichlet.Rand(nil)
			}
			return rows[key]
		}
	}
}

// noisyOR has background rates up to a bound. One parent in ten works against its child.
func noisyOR(background, strongest float64) mechanism {
	return func(random *rand.Rand, parents int) func([]int) []float64 {
		rate, strengths := background*math.Exp(-2.5*random.Float64()), make([]float64, parents)
		for i := range strengths {
			if strengths[i] = 0.05 + (strongest-0.05)*random.Float64(); random.IntN(10) == 0 {
				strengths[i] = -0.4 - 0.5*random.Float64()
			}
		}
		return func(states []int) []float64 {
			off, allowed := 1-rate, 1.0
			for i, state := range states {
				off, allowed = off*(1-float64(state)*max(0, strengths[i])), allowed*(1+float64(state)*min(0, strengths[i]))
			}
			return []float64{1 - (1-off)*allowed, (1 - off) * allowed}
		}
	}
}

func logistic(deviation float64) mechanism {
	return func(random *rand.Rand, parents int) func([]int) []float64 {
		intercept, slopes := -1-2*random.Float64(), make([]float64, parents)
		for i := range slopes {
			slopes[i] = deviation * (0.5 + random.NormFloat64())
		}
		return func(states []int) []float64 {
			logOdds := intercept
			for i, state := range states {
				logOdds += float64(state) * slopes[i]
			}
			return []float64{1, math.Exp(logOdds)}
		}
	}
}

// randomNetwork samples a random graph of diagnoses, each present unless its variable is in its
// commonest state. Every patient has one visit and the one drug, and a fifth are held out.
func randomNetwork(seed uint64, size, edges, patients int, draw mechanism) *data.Cohort {
	random := rand.New(rand.NewPCG(seed, 7))
	cohort := &data.Cohort{Patients: make([]data.Patient, patients)}
	index, parents := random.Perm(size), make([][]int, size)
	for len(cohort.Truth) < edges {
		if from, to := random.IntN(size), random.IntN(size); from < to && len(parents[to]) < 5 && !slices.Contains(parents[to], from) {
			parents[to] = append(parents[to], from)
			cohort.Truth = append(cohort.Truth, data.TrueEdge{Source: data.Code{Index: int32(index[from])}, Target: data.Code{Index: int32(index[to])}})
		}
	}
	states := make([][]int, size)
	for v := range states {
		chances, given, counts := draw(random, len(parents[v])), make([]int, len(parents[v])), make([]int, 8)
		for row := range patients {
			for i, parent := range parents[v] {
				given[i] = states[parent][row]
			}
			states[v] = append(states[v], int(distuv.NewCategorical(chances(given), random).Rand()))
			counts[states[v][row]]++
		}
		for row, state := range states[v] {
			if v == 0 {
				cohort.Patients[row] = data.Patient{ID: strconv.Itoa(row), Visits: make([]data.Visit, 1)}
			}
			if codes := &cohort.Patients[row].Visits[0].Codes[data.Diagnosis]; counts[state] != slices.Max(counts) {
				*codes = append(*codes, int32(index[v]))
			}
		}
		cohort.Vocab[data.Diagnosis].Codes = append(cohort.Vocab[data.Diagnosis].Codes, fmt.Sprintf("d%03d", v))
	}
	cohort.Vocab[data.Diagnosis].Names = make([]string, size)
	cohort.Vocab[data.Diagnosis].Known, cohort.Vocab[data.Medication] = size, data.Vocabulary{Codes: []string{"m"}, Known: 1}
	for row := range cohort.Patients {
		patient := &cohort.Patients[row]
		slices.Sort(patient.Visits[0].Codes[data.Diagnosis])
		if patient.Visits[0].Codes[data.Medication] = []int32{0}; row%5 == 0 {
			patient.Split = data.Validation
		}
	}
	return cohort
}
