package train

import "slices"

// A tape keeps all that a pass computes, so these bound a thread's memory.
const (
	// window is the most visits of one patient that a network reads at once.
	window = 512
	// warmUp is how many visits a window repeats of the one before it.
	warmUp = 128
	// passVisits is the most visits of all the patients of a pass.
	passVisits = 4 * window
)

// EachPass cuts histories into the forward passes of a network, in order. A long
// history becomes overlapping windows. The first repeated visits of a pass were
// in the one before, and are history only.
func EachPass(histories []History, run func(pass []History, repeated int)) {
	for len(histories) > 0 {
		if long := histories[0]; len(long) > window {
			for start, repeated := 0, 0; start+repeated < len(long); start, repeated = start+window-warmUp, warmUp {
				part := slices.Clone(long[start:min(start+window, len(long))])
				for t := range repeated {
					part[t].HistoryOnly = true
				}
				run([]History{part}, repeated)
			}
			histories = histories[1:]
			continue
		}
		end, visits := 0, 0
		for end < len(histories) && len(histories[end]) <= min(window, passVisits-visits) {
			end, visits = end+1, visits+len(histories[end])
		}
		run(histories[:end], 0)
		histories = histories[end:]
	}
}
