package autograd

// arena hands out slices of a few blocks, which every pass uses again in the same order.
type arena[T any] struct {
	blocks [][]T
	opened int // blocks in this pass
	free   []T
	taken  int
}

func (a *arena[T]) reset() { a.opened, a.free, a.taken = 0, nil, 0 }

// take returns n elements that hold whatever an earlier pass left there.
func (a *arena[T]) take(n int) []T {
	const (
		line  = 16 // four-byte elements in a cache line
		least = 1 << 12
	)
	size := (n + line - 1) / line * line
	if a.taken += size; size >= len(a.free) {
		if a.opened == len(a.blocks) {
			a.blocks = append(a.blocks, nil)
		}
		// A block is a small part of the whole, so that little is ever unused or thrown away.
		if size >= len(a.blocks[a.opened]) {
			a.blocks[a.opened] = make([]T, max(size+size/2, a.taken/4, least))
		}
		a.free, a.opened = a.blocks[a.opened], a.opened+1
	}
	slice := a.free[:n:n]
	a.free = a.free[size:]
	return slice
}

// pool hands out the same objects, in the same order, pass after pass.
type pool[T any] struct {
	items []*T
	used  int
}

func (p *pool[T]) next() *T {
	if p.used == len(p.items) {
		p.items = append(p.items, new(T))
	}
	p.used++
	return p.items[p.used-1]
}
