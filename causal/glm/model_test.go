package glm

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const weakPrior = 1.0 / 9

func sigmoid(logOdds float64) float64 { return 1 / (1 + math.Exp(-logOdds)) }

// simulate draws patients whose visits share a frailty and most of their columns,
// and whose stratum may change. The columns get rarer, and follow the first, which
// with the next two raises the outcome.
func simulate(random *rand.Rand, patients, columns, strata int, baseline float64) Problem {
	problem := Problem{Strata: strata, Columns: make([][]int32, columns), Precision: weakPrior}
	has := make([]bool, columns)
	for patient := range patients {
		frailty, stratum := random.NormFloat64(), 0
		for visit := range 1 + random.IntN(4) {
			if visit == 0 || random.IntN(5) == 0 {
				stratum = random.IntN(strata)
			}
			row, logOdds := int32(len(problem.Stratum)), baseline+frailty+float64(stratum%2)
			problem.Stratum, problem.Cluster = append(problem.Stratum, int32(stratum)), append(problem.Cluster, int32(patient))
			for j := range has {
				rate := 0.3 / (1 + float64(j)/2)
				if j%2 == 1 && has[0] {
					rate *= 3
				}
				if visit == 0 || random.IntN(3) == 0 {
					has[j] = random.Float64() < rate
				}
				if has[j] {
					problem.Columns[j] = append(problem.Columns[j], row)
					logOdds += max(0, 2.5-float64(j))
				}
			}
			if random.Float64() < sigmoid(logOdds) {
				problem.Outcome = append(problem.Outcome, row)
			}
		}
	}
	return problem
}

// denseRows writes a problem's design matrix out in full.
func denseRows(problem Problem) [][]float64 {
	rows := make([][]float64, len(problem.Stratum))
	for row, stratum := range problem.Stratum {
		rows[row] = make([]float64, len(problem.Columns)+problem.Strata)
		rows[row][len(problem.Columns)+int(stratum)] = 1
	}
	for j, column := range problem.Columns {
		for _, row := range column {
			rows[row][j] = 1
		}
	}
	return rows
}

func TestClusteredErrorMatchesADirectSandwich(t *testing.T) {
	const patients, column = 300, 1
	problem := simulate(rand.New(rand.NewPCG(1, 2)), patients, 4, 3, -2)
	m, err := Fit(problem)
	require.NoError(t, err)
	rows, size := denseRows(problem), len(m.coefficients)

	prior := mat.NewDiagDense(size, slices.Repeat([]float64{weakPrior}, size))
	bread, scores := mat.DenseCopyOf(prior), mat.NewDense(patients, size, nil)
	slope := floats.ScaleTo(make([]float64, size), weakPrior, floats.SubTo(make([]float64, size), m.centre, m.coefficients))
	for row, x := range rows {
		p := sigmoid(floats.Dot(x, m.coefficients))
		bread.RankOne(bread, p*(1-p), mat.NewVecDense(size, x), mat.NewVecDense(size, x))
		residual := -p
		if slices.Contains(problem.Outcome, int32(row)) {
			residual++
		}
		floats.AddScaled(scores.RawRowView(int(problem.Cluster[row])), residual, x)
		floats.AddScaled(slope, residual, x)
	}
	assert.Less(t, floats.Norm(slope, 2), 1e-5, "the fit is the posterior mode")

	riskDifference := func(coefficients []float64) (mean float64) {
		for _, x := range rows {
			without := floats.Dot(x, coefficients) - x[column]*coefficients[column]
			mean += (sigmoid(without+coefficients[column]) - sigmoid(without)) / float64(len(rows))
		}
		return mean
	}
	var influence mat.VecDense
	gradient := fd.Gradient(nil, riskDifference, m.coefficients, &fd.Settings{Formula: fd.Central})
	require.NoError(t, influence.SolveVec(bread, mat.NewVecDense(size, gradient)))
	var meat mat.Dense
	meat.Mul(scores.T(), scores)
	meat.Scale(patients/(patients-1.0), &meat)
	meat.Add(&meat, prior)

	got := m.RiskDifference(column)
	assert.InDelta(t, riskDifference(m.coefficients), got.Value, 1e-12)
	assert.InEpsilon(t, math.Sqrt(mat.Inner(&influence, &meat, &influence)), got.SE, 1e-6)
}

func TestScreenStaysCloseToTheFullFit(t *testing.T) {
	const parents = 3
	random := rand.New(rand.NewPCG(3, 4))
	var valueErrors, seErrors []float64
	shortcuts := 0
	for _, shape := range []struct {
		patients, strata int
		baseline         float64
	}{{100, 1, -2}, {100, 2, 0}, {1000, 1, -6}, {1000, 1, 1}, {1000, 2, -3}, {1000, 50, -3}} {
		problem := simulate(random, shape.patients, 80, shape.strata, shape.baseline)
		candidates := slices.Concat(problem.Columns, [][]int32{problem.Columns[0][5:], problem.Outcome[:6]})
		problem.Columns = problem.Columns[:parents:parents]
		m, err := Fit(problem)
		require.NoError(t, err)
		screen := NewScreen(m)
		for _, rows := range candidates {
			if len(rows) < 5 {
				continue
			}
			larger := problem
			larger.Columns = append(larger.Columns, rows)
			full, err := Fit(larger)
			require.NoError(t, err)
			want := full.RiskDifference(parents)
			got, err := screen.RiskDifference(rows)
			require.NoError(t, err)
			valueErrors, seErrors = append(valueErrors, math.Abs(got.Value-want.Value)/want.SE), append(seErrors, math.Abs(got.SE/want.SE-1))
			if trial := screen.project(rows); screen.maximise(&trial) {
				shortcuts++
			}
		}
	}
	t.Logf("%d of %d by the shortcut; worst value %.3f SE, worst SE %.3f", shortcuts, len(seErrors), slices.Max(valueErrors), slices.Max(seErrors))
	assert.Greater(t, shortcuts, len(seErrors)*3/4)
	assert.Less(t, slices.Max(valueErrors), 0.1)
	assert.Less(t, slices.Max(seErrors), 0.1)
	assert.Less(t, floats.Sum(valueErrors)/float64(len(valueErrors)), 0.01)
	assert.Less(t, floats.Sum(seErrors)/float64(len(seErrors)), 0.02)
}

func TestDuplicateColumnsNeedThePriorAndLookUncertain(t *testing.T) {
	problem := simulate(rand.New(rand.NewPCG(5, 6)), 500, 1, 1, -2)
	alone, err := Fit(problem)
	require.NoError(t, err)
	problem.Columns = append(problem.Columns, problem.Columns[0])
	twice, err := Fit(problem)
	require.NoError(t, err)
	assert.Greater(t, twice.RiskDifference(1).SE, 5*alone.RiskDifference(0).SE)

	problem.Precision = 0
	_, err = Fit(problem)
	assert.ErrorIs(t, err, errNotIdentified)
}
