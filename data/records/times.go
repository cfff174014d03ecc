package records

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/araddon/dateparse"
)

// dateOrder is a way to read a date such as 01-02-03.
type dateOrder int

const (
	dayFirst dateOrder = iota
	monthFirst
	yearFirst
	numOrders
)

func (o dateOrder) String() string { return [...]string{"day-first", "month-first", "year-first"}[o] }

// moment is a time as read in one order. It is zero if the text is no time in that order.
type moment struct {
	// value orders moments: a rank, or seconds since 1970.
	value float64
	// text is as the file spells it.
	text string
}

// moments holds a time in each order. They differ only for dates that do not start with a full year.
type moments [numOrders]moment

// reading is a moment with the spelling that a cohort shows.
type reading struct {
	moment
	standard string
}

var (
	numericDate = regexp.MustCompile(`^(\d\d?)([./-]) ?(\d\d?)[./-] ?(\d{4}|\d\d)(?:[T, ]+(.+))?$`)
	// sasDate matches 31JAN2024 and 31JAN2024:10:00:00.
	sasDate   = regexp.MustCompile(`^(\d\d?)([A-Za-z]{3})(\d{4}|\d\d)(?:[: ](.+))?$`)
	fullYear  = regexp.MustCompile(`(^|[^\d.+])\d{4}`)
	thousands = regexp.MustCompile(`^[1-9]\d{0,2},\d{3}$`)
)

// CheckTime reports text that is neither blank nor a time, so that a reader can name its line.
func CheckTime(text string) (err error) {
	if text != "" {
		_, _, err = parseTime(text)
	}
	return err
}

// parseTime reads a rank, or a date in every order that makes it a real one.
func parseTime(text string) (readings [numOrders]reading, isRank bool, err error) {
	if value, ok := parseNumber(text); ok {
		rank := reading{moment{value, text}, strconv.FormatFloat(value, 'f', -1, 64)}
		return [...]reading{rank, rank, rank}, true, nil
	}
	if parts := numericDate.FindStringSubmatch(text); parts != nil {
		first, second, last, clock := parts[1], parts[3], parts[4], parts[5]
		readings[dayFirst] = parseDate(text, isoDate(last, second, first, clock))
		readings[monthFirst] = parseDate(text, isoDate(last, first, second, clock))
		if parts[2] == "-" && len(first) == 2 && len(last) == 2 {
			readings[yearFirst] = parseDate(text, isoDate(first, second, last, clock))
		}
	} else {
		date := parseDate(text, strings.TrimSpace(sasDate.ReplaceAllString(text, "$1-$2-$3 $4")))
		readings = [...]reading{date, date, date}
	}
	if readings == [numOrders]reading{} {
		err = fmt.Errorf("the time %q is not a date, a timestamp or a rank: write it like 2024-01-31, 2024-01-31 14:30 or 3", text)
	}
	return readings, false, err
}

// parseNumber also takes a decimal comma, unless it might be that of 1,234.
func parseNumber(text string) (float64, bool) {
	if strings.Contains(text, ",") && !thousands.MatchString(text) {
		text = strings.Replace(text, ",", ".", 1)
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
}

func isoDate(year, month, day, clock string) string {
	if short, err := time.Parse("06", year); err == nil {
		year = short.Format("2006")
	}
	return strings.TrimSpace(fmt.Sprintf("%s-%02s-%02s %s", year, month, day, clock))
}

// parseDate reads the spelling, which has no doubt about its order. A time without a zone is taken as UTC.
func parseDate(text, spelling string) reading {
	defer func() { _ = recover() }() // dateparse panics on some text that is no date.
	when, err := dateparse.ParseIn(spelling, time.UTC)
	if err != nil || when.Year() < 1000 || when.Year() > 9999 {
		return reading{}
	}
	standard := strings.TrimSuffix(strings.TrimSuffix(when.Format(time.RFC3339Nano), "Z"), "T00:00:00")
	return reading{moment{float64(when.Unix()) + float64(when.Nanosecond())/1e9, text}, standard}
}
