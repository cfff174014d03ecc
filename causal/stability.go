package causal

import (
	"context"
	"math/rand/v2"
	"slices"

	"causalmed/data"
)

// EdgeStability says how often an edge is found again in resampled data.
type EdgeStability struct {
	Edge
	// Present is the share of rounds that join the two codes at all.
	Present float64
	// SameDirection is the share of all rounds that join them as this edge does:
	// directed the same way, or undetermined if it is. It is at most Present.
	SameDirection float64
}

// Stability draws bootstrap samples of the patients (Friedman, Goldszmidt and Wyner 1999).
func (s visitSearch) Stability(ctx context.Context, visit *data.Visit, rounds int, seed uint64) ([]EdgeStability, error) {
	c, graph := s.counts, s.search(ctx, visit)
	stability := make([]EdgeStability, len(graph))
	patients := c.patientsSeenThrough(visit)
	sample := &data.Cohort{Vocab: c.cohort.Vocab, Patients: make([]data.Patient, len(patients))}
	random := rand.New(rand.NewPCG(seed, 0))
	for range rounds {
		for i := range sample.Patients {
			sample.Patients[i] = patients[random.IntN(len(patients))]
		}
		again := visitSearch{Count(sample, c.settings)}.search(ctx, visit)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for i, edge := range graph {
			found, joined := again.joining(edge.From, edge.To)
			if !joined {
				continue
			}
			stability[i].Present++
			if found.Directed == edge.Directed && (!edge.Directed || found.From == edge.From) {
				stability[i].SameDirection++
			}
		}
	}
	for i, count := range stability {
		stability[i] = EdgeStability{graph[i], count.Present / float64(rounds), count.SameDirection / float64(rounds)}
	}
	return stability, nil
}

// patientsSeenThrough copies the training patients with only the codes of one
// visit, which are all that its search reads, and one drug to show that a visit has some.
func (c *Counts) patientsSeenThrough(visit *data.Visit) []data.Patient {
	var patients []data.Patient
	for _, patient := range c.cohort.Patients {
		if patient.Split != data.Train {
			continue
		}
		patient.Visits = slices.Clone(patient.Visits)
		for i := range patient.Visits {
			for kind, codes := range patient.Visits[i].Codes {
				patient.Visits[i].Codes[kind] = slices.DeleteFunc(slices.Clone(codes), func(index int32) bool {
					return !visit.Has(data.Code{Kind: data.Kind(kind), Index: index}) && (kind != int(data.Medication) || index != codes[0])
				})
			}
		}
		patients = append(patients, patient)
	}
	return patients
}

// joining returns the edge between two codes, whichever way it points.
func (g Graph) joining(a, b data.Code) (Edge, bool) {
	for _, ends := range [...]Edge{{From: a, To: b}, {From: b, To: a}} {
		if i, found := slices.BinarySearchFunc(g, ends, compareEnds); found {
			return g[i], true
		}
	}
	return Edge{}, false
}
