package settings

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-playground/validator/v10"

	"causalmed/train/models"
)

// Root is the one top-level key of a settings file.
const Root = "causalmed"

// Field is one setting of a Config.
type Field struct {
	// Key is the full name, such as "causalmed.discovery.min_together".
	Key   string
	value reflect.Value
	rules string
}

// Fields lists every setting. Setting one changes c.
func (c *Config) Fields() []Field { return fieldsOf(Root, reflect.ValueOf(c).Elem()) }

func fieldsOf(prefix string, group reflect.Value) []Field {
	var fields []Field
	for member, value := range group.Fields() {
		key := prefix
		if !member.Anonymous {
			key += "." + cmp.Or(member.Tag.Get("mapstructure"), member.Tag.Get("json"))
		}
		if value.Kind() == reflect.Struct {
			fields = append(fields, fieldsOf(key, value)...)
		} else {
			fields = append(fields, Field{key, value, member.Tag.Get("validate")})
		}
	}
	return fields
}

// String returns the value as a user would type it.
func (f Field) String() string { return fmt.Sprint(f.value) }

// Set parses a value strictly: "2.5" epochs or a seed of "-1" is an error, not a rounding.
func (f Field) Set(text string) error {
	text = strings.ToLower(strings.TrimSpace(text))
	var parsed any
	var err error
	var wanted string
	switch f.value.Kind() {
	case reflect.Bool:
		parsed, err = strconv.ParseBool(text)
		wanted = "true or false"
	case reflect.Int:
		parsed, err = strconv.Atoi(text)
		wanted = "a whole number"
	case reflect.Uint64:
		parsed, err = strconv.ParseUint(text, 10, 64)
		wanted = "a whole number, 0 or more"
	case reflect.Float64:
		parsed, err = strconv.ParseFloat(text, 64)
		wanted = "a number"
	default:
		parsed = text
	}
	if err != nil {
		return fmt.Errorf("setting %s is %q, but must be %s", f.Key, text, wanted)
	}
	f.value.Set(reflect.ValueOf(parsed).Convert(f.value.Type()))
	return nil
}

var (
	ranges    = validator.New()
	ruleWords = strings.NewReplacer(",", " and ", "min=", "at least ", "gte=", "at least ", "max=", "at most ", "lte=", "at most ",
		"gt=", "above ", "lt=", "below ", "oneof=", "one of: ")
)

func (f Field) check() error {
	if f.value.CanFloat() && (math.IsNaN(f.value.Float()) || math.IsInf(f.value.Float(), 0)) {
		return fmt.Errorf("setting %s is %s, but must be a finite number", f.Key, f)
	}
	if ranges.Var(f.value.Interface(), f.rules) != nil {
		return fmt.Errorf("setting %s is %s, but must be %s", f.Key, f, ruleWords.Replace(f.rules))
	}
	return nil
}

// Check returns an error that names each setting out of range.
func (c Config) Check() error {
	if !slices.Contains(models.Names(), c.Model) {
		return fmt.Errorf("setting %s.model is %q, but must be one of: %s", Root, c.Model, strings.Join(models.Names(), ", "))
	}
	problems := []error{c.Training.Check()}
	for _, field := range c.Fields() {
		problems = append(problems, field.check())
	}
	return errors.Join(problems...)
}

// Check returns an error that names each setting out of range.
func (s Settings) Check() error { return Config{Settings: s}.Check() }

// Differences describes each setting in which other departs from s, as in "epochs is 50, not 3".
func (s Settings) Differences(other Settings) []string {
	var differences []string
	theirs := (&Config{Settings: other}).Fields()
	for i, ours := range (&Config{Settings: s}).Fields() {
		if !ours.value.Equal(theirs[i].value) {
			differences = append(differences, fmt.Sprintf("%s is %s, not %s", strings.TrimPrefix(ours.Key, Root+"."), ours, theirs[i]))
		}
	}
	return differences
}
