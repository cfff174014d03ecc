package causal_test

import (
	"context"
	"fmt"
	"log"
	"strconv"

	"causalmed/causal"
	"causalmed/data"
	"causalmed/data/records"
)

// Anaemia travels with bleeding, and so with the antacid that bleeding calls for.
// Adjustment tells the indication from its companion.
func Example() {
	builder := records.NewBuilder()
	for i := range 1000 {
		add := func(kind data.Kind, code string, present bool) {
			if !present {
				return
			}
			if err := builder.Add(records.Event{Patient: strconv.Itoa(i), Visit: "1", Time: "1", Kind: kind, Code: code}); err != nil {
				log.Fatal(err)
			}
		}
		bleeding := i < 400
		add(data.Diagnosis, "admitted", true)
		add(data.Diagnosis, "bleeding", bleeding)
		add(data.Diagnosis, "anaemia", bleeding == (i%4 != 0))
		add(data.Medication, "saline", true)
		add(data.Medication, "antacid", bleeding == (i%5 != 0))
	}
	cohort, err := builder.Build()
	if err != nil {
		log.Fatal(err)
	}

	counts := causal.Count(cohort, causal.DefaultSettings())
	search, err := counts.Discover(context.Background(), 1, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, edge := range search.Graph(&cohort.Patients[1].Visits[0]) {
		fmt.Printf("%s and %s are joined; direction known: %t\n", cohort.Text(edge.From), cohort.Text(edge.To), edge.Directed)
	}
	effects, err := counts.EstimateEffects(context.Background(), 1, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, cause := range []int32{1, 2} {
		e, _ := effects.Find(data.Code{Kind: data.Diagnosis, Index: cause}, 0)
		fmt.Printf("%s: crude %.2f, adjusted %.2f, linked %t\n", cohort.Text(e.Cause), e.Crude, e.Effect, e.Linked)
	}
	// Output:
	// anaemia and bleeding are joined; direction known: false
	// anaemia: crude 0.29, adjusted 0.00, linked false
	// bleeding: crude 0.60, adjusted 0.60, linked true
}
