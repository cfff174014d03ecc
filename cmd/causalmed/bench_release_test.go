//go:build linux

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"causalmed/data/reference"
)

// BenchmarkBesideRelease runs the default job on planted-6k, on one thread, in turn
// with this program and with the one that $RELEASE_BINARY names.
func BenchmarkBesideRelease(b *testing.B) {
	release := os.Getenv("RELEASE_BINARY")
	if release == "" {
		b.Skip("RELEASE_BINARY is not set")
	}
	var then, now jobTotals
	for b.Loop() {
		then.add(b, release)
		now.add(b, program)
	}
	b.ReportMetric(0, "ns/op")
	then.report(b, "release-")
	now.report(b, "")
	b.ReportMetric(then.cpu/now.cpu, "job-speedup")
	b.ReportMetric(then.epoch/now.epoch, "epoch-speedup")
}

// jobTotals sums, over jobs that each have a seed of their own, the CPU seconds,
// the seconds of a mean epoch with its validation, and the test Jaccard.
type jobTotals struct {
	jobs                int
	cpu, epoch, jaccard float64
}

func (j *jobTotals) add(b *testing.B, program string) {
	home := b.TempDir()
	run := func(args ...string) ([]byte, *os.ProcessState) {
		command := exec.CommandContext(b.Context(), program, append(args, "--run", filepath.Join(home, "run"))...)
		command.Env = []string{"XDG_DATA_HOME=" + home, "GOMAXPROCS=1"}
		output, err := command.Output()
		require.NoError(b, err)
		return output, command.ProcessState
	}
	j.jobs++
	_, trainer := run("train", "--data", reference.Path(b, "data/cohorts/planted-6k"), "--seed", strconv.Itoa(j.jobs))
	j.cpu += (trainer.UserTime() + trainer.SystemTime()).Seconds()

	curves, _ := run("export", "curves")
	epochs := strings.Split(strings.TrimSpace(string(curves)), "\n")[1:]
	for _, epoch := range epochs {
		seconds, err := strconv.ParseFloat(strings.Split(epoch, ",")[1], 64)
		require.NoError(b, err)
		j.epoch += seconds / float64(len(epochs))
	}

	var test struct{ Jaccard float64 }
	evaluation, _ := run("evaluate", "--json")
	require.NoError(b, json.Unmarshal(evaluation, &test))
	j.jaccard += test.Jaccard
}

func (j *jobTotals) report(b *testing.B, prefix string) {
	b.ReportMetric(j.cpu/float64(j.jobs), prefix+"job-cpu-s")
	b.ReportMetric(j.epoch/float64(j.jobs), prefix+"epoch-s")
	b.ReportMetric(j.jaccard/float64(j.jobs), prefix+"jaccard")
}
