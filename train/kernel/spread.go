package kernel

// Spread returns the same loops, but cuts the rows of a large matrix product into
// so many parts, which run must finish before it returns. That changes no bit.
func (s *Set[F]) Spread(parts int, run func(jobs int, job func(worker, index int))) *Set[F] {
	const worthwhile = 1 << 22 // multiply-adds
	spread := *s
	spread.matMul = func(c, a, b Matrix[F], add bool) {
		if c.rows < parts || c.rows*c.cols*a.cols < worthwhile {
			s.matMul(c, a, b, add)
			return
		}
		run(parts, func(_, part int) {
			first, end := part*c.rows/parts, (part+1)*c.rows/parts
			s.matMul(c.slice(first, end), a.slice(first, end), b, add)
		})
	}
	return &spread
}

// slice views the rows from first up to end.
func (m Matrix[F]) slice(first, end int) Matrix[F] {
	last := (end-1)*m.rowStride + (m.cols-1)*m.colStride
	return Matrix[F]{m.data[first*m.rowStride : last+1], end - first, m.cols, m.rowStride, m.colStride}
}
