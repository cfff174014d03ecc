package records_test

import (
	"strconv"
	"testing"

	"causalmed/data/records"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// timeline builds one patient's visits at these times, and returns their times in order.
func timeline(times ...string) ([]string, error) {
	b := records.NewBuilder()
	for i, time := range times {
		if err := b.Add(records.Event{Patient: "a", Visit: strconv.Itoa(i), Time: time, Code: "x"}); err != nil {
			return nil, err
		}
	}
	cohort, err := b.Build()
	if err != nil {
		return nil, err
	}
	var ordered []string
	for _, visit := range cohort.Patients[0].Visits {
		ordered = append(ordered, visit.Time)
	}
	return ordered, nil
}

func TestSpellingsOfATime(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2024-01-31": {
			"2024-01-31", "2024-1-31", "2024/01/31", "2024.01.31", "31/01/2024", "1/31/2024", "31.01.2024", "31. 1. 2024", "31-01-2024", "31/01/24",
			"31 Jan 2024", "31-JAN-24", "31JAN2024", "January 31, 2024", "2024-01-31 00:00:00", "2024-01-31T00:00:00Z",
			"Wednesday, January 31st, 2024", "Jan. 31, 2024", "2024-Jan-31", "1/31/24 12:00 AM", "31 january 2024",
		},
		"2024-01-31T15:04:00": {
			"2024-01-31T15:04", "2024-01-31 15:04:00.000", "1/31/2024 3:04 PM", "1/31/2024, 3:04:00 PM", "31.01.2024 15:04",
			"31/01/2024T15:04:00", "31JAN2024:15:04:00", "2024-01-31 15:04:00 UTC", "Wed, 31 Jan 2024 15:04:00 GMT", "20240131T1504", "Jan 31, 2024 at 3:04pm",
		},
		"2024-01-31T15:04:00+05:30":    {"2024-01-31T15:04:00+0530"},
		"2024-01-31T05:00:00.25-05:00": {"2024-01-31 05:00:00.25-05", "2024-01-31T05:00:00,250-05:00", "2024-01-31 05:00:00.25 -0500 EST", "20240131T050000.25-0500"},
		"45322.5":                      {"45322.50", "45322,5", "4.53225e4"},
	} {
		for _, spelling := range spellings {
			got, err := timeline(spelling)
			require.NoError(t, err)
			assert.Equal(t, []string{want}, got, spelling)
		}
	}
}

func TestOrderOfVisits(t *testing.T) {
	for name, c := range map[string]struct{ times, want []string }{
		"ranks are numbers":      {[]string{"10", "9", "-1"}, []string{"-1", "9", "10"}},
		"the year first":         {[]string{"20240201", "20240131"}, []string{"20240131", "20240201"}},
		"zones count":            {[]string{"2024-01-01T09:00:00Z", "2024-01-01T10:00:00+02:00"}, []string{"2024-01-01T10:00:00+02:00", "2024-01-01T09:00:00"}},
		"one day settles all":    {[]string{"01/02/2024", "02/01/2024", "13/01/2025"}, []string{"2024-01-02", "2024-02-01", "2025-01-13"}},
		"one month settles all":  {[]string{"01/02/2024", "02/01/2024", "01/13/2025"}, []string{"2024-01-02", "2024-02-01", "2025-01-13"}},
		"doubt that is harmless": {[]string{"01/02/2025", "02/01/2024"}, []string{"02/01/2024", "01/02/2025"}},
	} {
		got, err := timeline(c.times...)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, got, name)
	}
}

func TestTimesThatCannotBeOrdered(t *testing.T) {
	for want, times := range map[string][]string{
		"could be day-first or month-first": {"01/02/2024", "02/01/2024"},
		"could be day-first or year-first":  {"24-01-23", "23-01-24"},
		"mix month-first":                   {"13/01/2024", "01/13/2024"},
		"mix numbers":                       {"2024-01-31", "3"},
		"dates with the year last":          {"31012024", "1022024"},
		"depends on the century":            {"31/01/68", "31/01/69"},
		"has a blank time":                  {"2024-01-31", ""},
		`"2024-02-30" is not a date`:        {"2024-02-30"},
		`"1/2" is not a date`:               {"1/2"},
		`"NaN" is not a date`:               {"NaN"},
		`"1,234" is not a date`:             {"1,234"},
	} {
		_, err := timeline(times...)
		assert.ErrorContains(t, err, want)
	}
}

func TestACalendarReadsADoubtfulDateOnceAnotherSettlesIt(t *testing.T) {
	var calendar records.Calendar
	for _, text := range []string{"01/02/2024", "3", ""} {
		_, ok := calendar.Read(text)
		assert.False(t, ok, text)
	}
	require.NoError(t, calendar.Learn("13/02/2024"))
	for _, text := range []string{"01/02/2024", "20240201", "2024-02-01 23:30:00-05"} {
		when, ok := calendar.Read(text)
		assert.True(t, ok)
		assert.Equal(t, "2024-02-01", when.Format("2006-01-02"))
	}
}

func FuzzShownTimesReadBack(f *testing.F) {
	f.Add("2024-01-31 10:00", "1/2/24 3:04 PM")
	f.Add("31JAN2024:10:00:00", "Jan 3, 2024")
	f.Add("1", "2,5")
	f.Fuzz(func(t *testing.T, first, second string) {
		shown, err := timeline(first, second)
		if err != nil {
			return
		}
		again, err := timeline(shown...)
		require.NoError(t, err)
		assert.Equal(t, shown, again)
	})
}
