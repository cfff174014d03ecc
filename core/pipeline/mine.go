package pipeline

import (
	"context"
	"fmt"

	"causalmed/causal"
	"causalmed/core/folder"
	"causalmed/core/store"
)

// mine discovers the graphs and estimates the effects, where the run lacks them.
func (p *pipeline) mine(ctx context.Context) error {
	if p.run.Graphs == nil {
		graphs, err := causal.Graphs(ctx, p.run.Search(), p.run.Cohort, p.threads, p.progress(folder.Discovery))
		if err != nil {
			return fmt.Errorf("discovery: %w", err)
		}
		if err := save(p, folder.GraphsFile, store.EncodeGraphs, graphs); err != nil {
			return err
		}
	}
	if p.run.Effects != nil {
		return nil
	}
	effects, err := p.run.Counts().EstimateEffects(ctx, p.threads, p.progress(folder.Estimation))
	if err != nil {
		return fmt.Errorf("estimation: %w", err)
	}
	return save(p, folder.EffectsFile, store.EncodeEffects, effects)
}
