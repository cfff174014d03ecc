package folder

import (
	"causalmed/train"
	"causalmed/train/metrics"
)

// Evaluation measures a model on some patients.
type Evaluation struct {
	Patients int `json:"patients"`
	Visits   int `json:"visits"`
	// HasDDI is false for a cohort without a table, whose DDI rates mean nothing.
	HasDDI bool `json:"has_ddi"`
	metrics.Summary
	Bootstrap   Bootstrap           `json:"bootstrap"`
	Calibration metrics.Calibration `json:"calibration"`
	Policy      train.Policy        `json:"policy"`
	// PerPatient is for paired comparisons, and is not stored.
	PerPatient []metrics.Patient `json:"-"`
}

// Bootstrap holds each figure's mean and deviation over resampled patients.
type Bootstrap struct {
	Mean      metrics.Summary `json:"mean"`
	Deviation metrics.Summary `json:"deviation"`
}
