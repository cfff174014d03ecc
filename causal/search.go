package causal

import (
	"context"

	"causalmed/data"
)

// Search gives visits their causal graphs (eq. 2-3). Every search keeps to the same
// constraints: only codes with enough evidence are joined, and a drug causes nothing
// but drugs. It is safe for concurrent use.
type Search interface {
	// Graph returns a visit's graph. Unseen codes get no edge, and the edges among
	// diagnoses and procedures do not depend on the visit's drugs.
	Graph(visit *data.Visit) Graph
	// Stability searches again among resampled training patients, and reports on
	// each edge of Graph(visit), in the same order.
	Stability(ctx context.Context, visit *data.Visit, rounds int, seed uint64) ([]EdgeStability, error)
}

// searches has the values of the setting discovery.search.
var searches = map[string]func(*Counts) Search{
	"visit": func(c *Counts) Search { return visitSearch{c} },
}

// Search returns the search that the settings name.
func (c *Counts) Search() Search { return searches[c.settings.Discovery.Search](c) }

// Graphs returns the graph of every visit of a cohort, by patient and visit. A drug
// graph is only ever read by the next visit, so a patient's last visit gets none.
// progress, which may be nil, counts patients and is never called concurrently.
func Graphs(ctx context.Context, search Search, cohort *data.Cohort, threads int, progress func(done, total int)) ([][]Graph, error) {
	graphs := make([][]Graph, len(cohort.Patients))
	return graphs, inParallel(ctx, len(graphs), threads, progress, func(ctx context.Context, i int) error {
		visits := cohort.Patients[i].Visits
		graphs[i] = make([]Graph, len(visits))
		for j := 0; j < len(visits) && ctx.Err() == nil; j++ {
			visit := visits[j]
			if j == len(visits)-1 {
				visit.Codes[data.Medication] = nil
			}
			graphs[i][j] = search.Graph(&visit)
		}
		return nil
	})
}
