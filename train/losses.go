package train

// Losses is the loss with its parts, before eq. 19 weighs them. A model leaves
// the parts that it lacks at zero.
type Losses struct {
	Loss   float64 `json:"loss"`
	BCE    float64 `json:"bce"`
	Margin float64 `json:"margin"`
	DDI    float64 `json:"ddi"`
	Alpha  float64 `json:"alpha"`
}

// LossColumn is one field of Losses. Key names it in exports, and Label for people.
type LossColumn struct {
	Key, Label string
	field      func(*Losses) *float64
}

// LossColumns lists the total, then its parts, and last alpha.
var LossColumns = []LossColumn{
	{"loss", "total", func(l *Losses) *float64 { return &l.Loss }},
	{"bce_loss", "BCE", func(l *Losses) *float64 { return &l.BCE }},
	{"margin_loss", "margin", func(l *Losses) *float64 { return &l.Margin }},
	{"ddi_loss", "DDI", func(l *Losses) *float64 { return &l.DDI }},
	{"alpha", "alpha", func(l *Losses) *float64 { return &l.Alpha }},
}

// Of returns the column's value.
func (c LossColumn) Of(l Losses) float64 { return *c.field(&l) }

// Tally sums Losses over Count visits or batches, and Jaccard over Patients.
type Tally struct {
	Losses
	Count, Patients int
	Jaccard         float64
}

// Add counts another tally in.
func (t *Tally) Add(o Tally) {
	*t = Tally{Losses{t.Loss + o.Loss, t.BCE + o.BCE, t.Margin + o.Margin, t.DDI + o.DDI, t.Alpha + o.Alpha}, t.Count + o.Count, t.Patients + o.Patients, t.Jaccard + o.Jaccard}
}

// Mean divides the sums by the count.
func (t *Tally) Mean() Losses {
	n := float64(t.Count)
	return Losses{t.Loss / n, t.BCE / n, t.Margin / n, t.DDI / n, t.Alpha / n}
}
