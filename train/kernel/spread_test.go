package kernel

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSpreadChangesNoBit(t *testing.T) {
	both(t, func(t *testing.T, set *Set[float32]) {
		const m, k, n = 203, 301, 70
		random, jobs := rand.New(rand.NewPCG(7, 7)), 0
		spread := set.Spread(3, func(count int, job func(worker, index int)) {
			for i := range count {
				job(0, count-1-i)
				jobs++
			}
		})
		left, b := noise(random, m*k), NewMatrix(noise(random, k*n), k, n)
		for _, a := range []Matrix[float32]{NewMatrix(left, m, k), NewMatrix(left, k, m).T()} {
			want, got := make([]float32, m*n), noise(random, m*n)
			set.MatMul(NewMatrix(want, m, n), a, b, false)
			spread.MatMul(NewMatrix(got, m, n), a, b, false)
			require.Equal(t, want, got)
		}
		require.Equal(t, 6, jobs)
	})
}
