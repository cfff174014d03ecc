package train

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"causalmed/data"
	"causalmed/train/autograd"
	"causalmed/train/nn"
)

// descent is minibatch gradient descent. A batch is cut into a set number of
// shards, each with its own gradients, and those are summed in order. Threads
// only decide who computes which shard, so they change no bit.
type descent struct {
	model    Learner
	params   []*autograd.Param[float32]
	adam     *nn.Adam[float32]
	settings Settings
	training []History

	order  []patient
	shards []shard
	tapes  []*autograd.Tape[float32]      // one for each thread
	sums   []*autograd.Gradients[float32] // likewise
	shared *autograd.Tape[float32]        // for Recipe.Derive
	step   int                            // counted from 1, over all epochs
}

type patient struct {
	history History
	cost    int
}

type shard struct {
	histories []History
	cost      int
	gradients *autograd.Gradients[float32]
	tally     Tally
}

func newDescent(model Learner, training []History, settings Settings, threads int) *descent {
	params := model.Params()
	d := &descent{
		model: model, params: params.List, settings: settings, training: training,
		adam:   nn.NewAdam(params),
		shared: autograd.NewTape[float32](),
		order:  make([]patient, len(training)),
		shards: make([]shard, min(settings.Optimizer.Shards, settings.Optimizer.BatchSize)),
	}
	for i := range d.shards {
		d.shards[i].gradients = autograd.NewGradients(params)
	}
	for range min(threads, len(d.shards)) {
		d.tapes, d.sums = append(d.tapes, autograd.NewTape[float32]()), append(d.sums, autograd.NewSum(params))
	}
	return d
}

func (d *descent) state() []Tensor {
	var tensors []Tensor
	for i, p := range d.params {
		shape := []int{p.Rows, p.Cols}
		tensors = append(tensors, Tensor{"adam.m." + p.Name, shape, d.adam.M[i]}, Tensor{"adam.v." + p.Name, shape, d.adam.V[i]})
	}
	return tensors
}

func (d *descent) runEpoch(ctx context.Context, epoch int, onStep func(Step)) (Tally, error) {
	for _, p := range d.params {
		p.Refresh() // the weights may have been restored
	}
	d.shuffle(epoch)
	workers := newCrew(len(d.tapes))
	defer workers.dismiss()
	d.shared.Kernel = d.tapes[0].Kernel.Spread(len(d.tapes), workers.run)
	differentiate, update := d.differentiate, d.update // bound once, as binding allocates

	optimizer := d.settings.Optimizer
	rate := optimizer.LearningRate * math.Pow(1-d.model.Recipe().Cooling, float64(epoch-1))
	steps := (len(d.order) + optimizer.BatchSize - 1) / optimizer.BatchSize
	if most := d.model.Recipe().MostSteps; most > 0 {
		steps = min(steps, most)
	}
	var total Tally
	for i := range steps {
		if err := ctx.Err(); err != nil {
			return total, err
		}
		d.step = (epoch-1)*steps + i + 1
		// Batches differ by one patient at most, so that no step rests on a remnant.
		d.deal(d.order[i*len(d.order)/steps : (i+1)*len(d.order)/steps])
		d.shared.Train(d.shards[0].gradients, d.settings.Seed+1, uint64(d.step))
		d.derive()
		workers.run(len(d.shards), differentiate)
		for s := 1; s < len(d.shards); s++ {
			d.shared.Collect(d.shards[s].gradients)
		}
		d.shared.Backward()
		var batch Tally
		for s := range d.shards {
			batch.Add(d.shards[s].tally)
		}
		if math.IsNaN(batch.Loss) || math.IsInf(batch.Loss, 0) {
			return total, ErrDiverged
		}
		d.adam.Begin(d.step, nn.Rates{
			Learning: rate, L2: optimizer.L2, WeightDecay: optimizer.WeightDecay,
			GradScale: 1 / float64(batch.Count),
		})
		workers.run(len(d.params), update)
		total.Add(batch)
		onStep(Step{i + 1, steps, batch.Mean()})
	}
	d.shared.Infer()
	d.derive()
	return total, nil
}

func (d *descent) derive() {
	if derive := d.model.Recipe().Derive; derive != nil {
		derive(d.shared)
	}
}

// shuffle puts the patients in an order that only the seed and the epoch decide.
func (d *descent) shuffle(epoch int) {
	for i, history := range d.training {
		d.order[i] = patient{history, cost(history)}
	}
	random := rand.New(rand.NewPCG(d.settings.Seed, uint64(epoch)))
	random.Shuffle(len(d.order), func(i, j int) { d.order[i], d.order[j] = d.order[j], d.order[i] })
}

// cost is roughly the number of matrix rows that a patient takes.
func cost(history History) int {
	const perVisit, perDrug = 10, 4 // a drug is in two graphs, and brings messages
	total := 0
	for i := range history {
		codes := &history[i].Inputs
		total += perVisit + len(codes[data.Diagnosis]) + len(codes[data.Procedure]) + perDrug*len(codes[data.Medication])
	}
	return total
}

// deal gives each patient, costliest first, to the shard that has least so far.
func (d *descent) deal(batch []patient) {
	slices.SortStableFunc(batch, func(a, b patient) int { return cmp.Compare(b.cost, a.cost) })
	for s := range d.shards {
		d.shards[s].histories, d.shards[s].cost = d.shards[s].histories[:0], 0
	}
	for _, p := range batch {
		lightest := &d.shards[0]
		for s := range d.shards {
			if d.shards[s].cost < lightest.cost {
				lightest = &d.shards[s]
			}
		}
		lightest.histories, lightest.cost = append(lightest.histories, p.history), lightest.cost+p.cost
	}
}

func (d *descent) differentiate(worker, s int) {
	shard, t := &d.shards[s], d.tapes[worker]
	shard.tally = Tally{}
	seed := ^d.settings.Seed
	EachPass(shard.histories, func(pass []History, _ int) {
		t.Train(shard.gradients, seed, uint64(d.step*len(d.shards)+s))
		shard.tally.Add(d.model.Loss(t, pass))
		t.Backward()
		seed++
	})
}

func (d *descent) update(worker, i int) {
	sum := d.sums[worker]
	for s := range d.shards {
		sum.Absorb(d.params[i], d.shards[s].gradients)
	}
	d.adam.Update(i, sum)
}
