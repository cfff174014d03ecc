package explain

import (
	"cmp"
	"context"
	"slices"

	"causalmed/core/query"
	"causalmed/data"
	"causalmed/train"
)

// Account gives the reasons for one drug at one visit.
type Account struct {
	Patient *data.Patient
	Visit   *data.Visit
	Drug    data.Code
	// Weights come largest first. A drug that training has not seen has none.
	Weights []Weight
}

// Weight is how strong a reason is: its exact share of the score or, in a model that has no shares, its shift.
type Weight struct {
	// Kind is the code's, or "background", which has no Code. Code is as recorded, and
	// Group is what it counts as, if that is another. A group's members share its weight equally.
	Kind, Code, Group string
	Value             float64

	input data.Code
}

// Accounts hands over, in order, the reasons for each drug that was recommended or prescribed
// at a visit of the given patients. A model without shares is run again for each input.
func Accounts(ctx context.Context, r *query.Run, patients []int, policy train.Policy, use func(Account) error) error {
	if r.Given != nil {
		return ErrGiven
	}
	return accounts(ctx, r, patients, use, func(rec record, prediction train.Prediction) ([]int32, []data.Code) {
		drugs := slices.Concat(policy.Choose(prediction, r.Cohort.DDI), rec.visit.Codes[data.Medication])
		slices.Sort(drugs)
		return slices.Compact(drugs), rec.seen()
	})
}

// Agreement says how often a model's top diagnosis for a drug is a reason that was stated.
type Agreement struct {
	// Drugs counts the prescribed drugs that have a stated reason, at visits with two or more diagnoses.
	Drugs int `json:"drugs"`
	// Stated counts those whose top diagnosis is one. A drug for which the model has none counts against it.
	Stated int     `json:"stated"`
	Share  float64 `json:"share"`
}

// CheckReasons sets the model's reasons against indications.csv. It returns nil if the splits have no drug to check,
// or the scores are another program's.
func CheckReasons(ctx context.Context, r *query.Run, splits ...data.Split) (*Agreement, error) {
	var agreement Agreement
	patients := Keep(r.Patients(splits...), func(patient int) bool {
		return r.Given == nil && slices.ContainsFunc(r.Cohort.Patients[patient].Visits, func(v data.Visit) bool { return len(v.Indications) > 0 })
	})
	err := accounts(ctx, r, patients, func(a Account) error {
		agreement.Drugs++
		top := slices.IndexFunc(a.Weights, func(w Weight) bool { return w.Kind == data.Diagnosis.String() })
		if top >= 0 && slices.Contains(a.Visit.Indications, data.Indication{Drug: a.Drug.Index, Code: a.Weights[top].input}) {
			agreement.Stated++
		}
		return nil
	}, func(rec record, _ train.Prediction) ([]int32, []data.Code) {
		recorded := 0
		for _, code := range rec.inputs(data.Diagnosis) {
			recorded += max(len(r.Cohort.Recorded(&rec.visit.Visit, code)), 1)
		}
		drugs := Keep(rec.visit.Codes[data.Medication], func(drug int32) bool { return recorded > 1 && rec.indications(drugCode(drug)) != nil })
		return drugs, Keep(rec.seen(), func(code data.Code) bool { return code.Kind == data.Diagnosis })
	})
	if err != nil || agreement.Drugs == 0 {
		return nil, err
	}
	agreement.Share = float64(agreement.Stated) / float64(agreement.Drugs)
	return &agreement, nil
}

// choice picks the drugs of a visit to account for, and the inputs whose shifts are needed.
type choice func(record, train.Prediction) (drugs []int32, inputs []data.Code)

func accounts(ctx context.Context, r *query.Run, patients []int, use func(Account) error, choose choice) error {
	if err := r.CheckReady(); err != nil {
		return err
	}
	const heldAtOnce = 256
	for batch := range slices.Chunk(patients, heldAtOnce) {
		found := make([][]Account, len(batch))
		if err := inParallel(ctx, len(batch), func(i int) { found[i] = accountsOf(ctx, r, batch[i], choose) }); err != nil {
			return err
		}
		for _, account := range slices.Concat(found...) {
			if err := use(account); err != nil {
				return err
			}
		}
	}
	return nil
}

func accountsOf(ctx context.Context, r *query.Run, position int, choose choice) (all []Account) {
	patient := &r.Cohort.Patients[position]
	rec := record{run: r, search: r.Search(), recorded: r.Histories([]int{position})[0]}
	for t, prediction := range r.Model.Predict([]train.History{rec.recorded}) {
		rec = rec.turnedTo(t, patient.Visits, r.Graphs[position])
		drugs, inputs := choose(rec, prediction)
		var without [][]float32
		if ctx.Err() != nil {
			return nil
		} else if prediction.Shares == nil && len(drugs) > 0 {
			without = rec.scoresWithout(inputs)
		}
		for _, drug := range drugs {
			account := Account{Patient: patient, Visit: &patient.Visits[t], Drug: drugCode(drug)}
			if !query.IsUnseen(r.Cohort, account.Drug) {
				account.Weights = rec.weights(sharesOrShifts(prediction, drug, inputs, without))
			}
			all = append(all, account)
		}
	}
	return all
}

func sharesOrShifts(prediction train.Prediction, drug int32, inputs []data.Code, without [][]float32) []train.Share {
	if prediction.Shares != nil {
		return prediction.Shares.Of(drug)
	}
	shifts := make([]train.Share, len(inputs))
	for i, input := range inputs {
		shifts[i] = train.Share{Code: input, Value: float64(prediction.Scores[drug]) - float64(without[i][drug])}
	}
	return Keep(shifts, func(shift train.Share) bool { return shift.Value != 0 })
}

func (rec record) weights(shares []train.Share) (weights []Weight) {
	cohort := rec.run.Cohort
	for _, share := range shares {
		if share.Background {
			weights = append(weights, Weight{Kind: background, Value: share.Value})
			continue
		}
		kind, code, members := share.Code.Kind.String(), cohort.Text(share.Code), cohort.Recorded(&rec.visit.Visit, share.Code)
		if members == nil {
			weights = append(weights, Weight{kind, code, "", share.Value, share.Code})
		}
		for _, member := range members {
			weights = append(weights, Weight{kind, member.Code, code, share.Value / float64(len(members)), share.Code})
		}
	}
	slices.SortStableFunc(weights, func(a, b Weight) int { return cmp.Compare(b.Value, a.Value) })
	return weights
}
