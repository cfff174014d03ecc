package glm

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
)

type statsmodelsCase struct {
	Name, Status     string
	K                int
	Cells            [][]int // treatment, outcome, covariates..., count
	Coef             []float64
	CoefSE           []float64 `json:"coef_se"`
	LogLikelihood    float64   `json:"log_likelihood"`
	RiskDifference   float64   `json:"risk_difference"`
	RiskDifferenceSE float64   `json:"risk_difference_se"`
}

// problem has the treatment as its first column, and a cluster per row.
func (c statsmodelsCase) problem(precision float64) Problem {
	variables := make([][]int32, c.K+2)
	problem := Problem{Strata: 1, Precision: precision}
	for _, cell := range c.Cells {
		for range cell[len(cell)-1] {
			row := int32(len(problem.Stratum))
			problem.Stratum, problem.Cluster = append(problem.Stratum, 0), append(problem.Cluster, row)
			for j := range variables {
				if cell[j] == 1 {
					variables[j] = append(variables[j], row)
				}
			}
		}
	}
	problem.Outcome, problem.Columns = variables[1], append([][]int32{variables[0]}, variables[2:]...)
	return problem
}

// modelSE is the model-based standard error of a function with this gradient.
func modelSE(m *Model, gradient []float64) float64 {
	influence := make([]float64, len(gradient))
	m.information.solve(influence, gradient)
	return math.Sqrt(floats.Dot(influence, gradient))
}

func TestMatchesStatsmodels(t *testing.T) {
	text, err := os.ReadFile("testdata/statsmodels.json")
	require.NoError(t, err)
	var cases []statsmodelsCase
	require.NoError(t, json.Unmarshal(text, &cases))
	require.NotEmpty(t, cases)
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			m, err := Fit(c.problem(weakPrior))
			require.NoError(t, err)
			difference := m.RiskDifference(0)
			assert.Less(t, floats.Norm(m.coefficients, math.Inf(1)), 20.0)
			assert.True(t, math.Abs(difference.Value) < 1 && difference.SE >= 0 && difference.SE < 2, "%+v", difference)
			if c.Status != "ok" {
				return
			}

			m, err = Fit(c.problem(0))
			require.NoError(t, err)
			for i := range c.Coef {
				parameter := (i + len(c.Coef) - 1) % len(c.Coef) // statsmodels has the intercept first
				unit := make([]float64, len(c.Coef))
				unit[parameter] = 1
				assert.InDelta(t, c.Coef[i], m.coefficients[parameter], 1e-6)
				assert.InDelta(t, c.CoefSE[i], modelSE(m, unit), 1e-6)
			}
			value, gradient := m.contrast(0)
			assert.InDelta(t, c.LogLikelihood, m.evaluate(), 1e-6)
			assert.InDelta(t, c.RiskDifference, value, 1e-6)
			assert.InDelta(t, c.RiskDifferenceSE, modelSE(m, gradient), 1e-6)
		})
	}
}
