package teaching

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"strconv"

	"causalmed/data"
	"causalmed/data/records"
)

// world is the content of the tables. Codes refer to each other by position.
type world struct {
	// codes are in causal order.
	codes        []code
	interactions []interaction
	// script lists the codes of each visit of the scripted patient.
	script [][]int

	named map[string]int
}

type code struct {
	records.Term
	name string
	// rate is its chance when no cause is present, and lasts the chance that a
	// patient's susceptibility to it carries over to the next visit.
	rate, lasts float64
	causes      []cause
}

// cause switches a code on with probability strength, or off if that is negative.
type cause struct {
	source   int
	strength float64
}

type interaction struct{ a, b, why string }

func loadWorld(files fs.FS) (*world, error) {
	w := &world{named: map[string]int{}}
	for _, table := range []struct {
		path    string
		columns int
		add     func(row []string) error
	}{
		{"tables/codes.csv", 5, w.addCode},
		{"tables/causes.csv", 3, w.addCause},
		{"tables/interactions.csv", 3, w.addInteraction},
		{"tables/case.csv", 2, w.addScripted},
	} {
		if err := eachRow(files, table.path, table.columns, table.add); err != nil {
			return nil, fmt.Errorf("teaching cohort: %s: %w", table.path, err)
		}
	}
	return w, nil
}

// eachRow reads the rows below a table's header, without its comments.
func eachRow(files fs.FS, path string, columns int, add func(row []string) error) error {
	file, err := files.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comment, reader.FieldsPerRecord = '#', columns
	rows, err := reader.ReadAll()
	if err != nil {
		return err
	}
	if len(rows) < 2 {
		return errors.New("there are no rows")
	}
	for _, row := range rows[1:] {
		if err := add(row); err != nil {
			return fmt.Errorf("row %q: %w", row, err)
		}
	}
	return nil
}

func (w *world) addCode(row []string) error {
	kind, kindErr := data.ParseKind(row[0])
	rate, rateErr := parseChance(row[3], 0)
	lasts, lastsErr := parseChance(row[4], 0)
	if err := errors.Join(kindErr, rateErr, lastsErr); err != nil {
		return err
	}
	name := row[2]
	if _, taken := w.named[name]; taken {
		return fmt.Errorf("two codes are named %q", name)
	}
	w.named[name] = len(w.codes)
	w.codes = append(w.codes, code{Term: records.Term{Kind: kind, Code: row[1]}, name: name, rate: rate, lasts: lasts})
	return nil
}

func (w *world) addCause(row []string) error {
	source, sourceErr := w.find(row[0])
	target, targetErr := w.find(row[1])
	strength, strengthErr := parseChance(row[2], -1)
	if err := errors.Join(sourceErr, targetErr, strengthErr); err != nil {
		return err
	}
	if source >= target {
		return errors.New("the cause must stand above its effect in codes.csv")
	}
	w.codes[target].causes = append(w.codes[target].causes, cause{source, strength})
	return nil
}

func (w *world) addInteraction(row []string) error {
	a, aErr := w.find(row[0])
	b, bErr := w.find(row[1])
	if err := errors.Join(aErr, bErr); err != nil {
		return err
	}
	if w.codes[a].Kind != data.Medication || w.codes[b].Kind != data.Medication {
		return errors.New("only drugs interact")
	}
	w.interactions = append(w.interactions, interaction{w.codes[a].Code, w.codes[b].Code, row[2]})
	return nil
}

func (w *world) addScripted(row []string) error {
	position, err := w.find(row[1])
	if err != nil {
		return err
	}
	switch last := len(w.script); {
	case row[0] == strconv.Itoa(last+1):
		w.script = append(w.script, []int{position})
	case row[0] == strconv.Itoa(last) && last > 0:
		w.script[last-1] = append(w.script[last-1], position)
	default:
		return errors.New("visits must be numbered in order, from 1")
	}
	return nil
}

func (w *world) find(name string) (int, error) {
	position, found := w.named[name]
	if !found {
		return 0, fmt.Errorf("codes.csv has nothing named %q", name)
	}
	return position, nil
}

func parseChance(text string, lowest float64) (float64, error) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(value) || value < lowest || value > 1 {
		return 0, fmt.Errorf("%q is not a number from %g to 1", text, lowest)
	}
	return value, nil
}
