package ges

// tournament knows the greatest of some values, the first on a tie, at a logarithmic cost for each change.
type tournament struct {
	values []float64
	// winners is a binary tree of positions in values, with its root at 1 and its leaves in the second half.
	winners []int32
}

// reset makes at least so many values, all 0.
func (t *tournament) reset(size int) {
	leaves := 1
	for leaves < size {
		leaves *= 2
	}
	t.values, t.winners = zeroed(t.values, leaves), resized(t.winners, 2*leaves)
	for i := range leaves {
		t.winners[leaves+i] = int32(i)
	}
	for i := leaves - 1; i > 0; i-- {
		t.winners[i] = t.winners[2*i]
	}
}

func (t *tournament) set(position int, value float64) {
	if t.values[position] == value {
		return
	}
	t.values[position] = value
	for i := (len(t.values) + position) / 2; i > 0; i /= 2 {
		winner, rival := t.winners[2*i], t.winners[2*i+1]
		if t.values[rival] > t.values[winner] {
			winner = rival
		}
		t.winners[i] = winner
	}
}

func (t *tournament) best() (position int, value float64) {
	return int(t.winners[1]), t.values[t.winners[1]]
}
