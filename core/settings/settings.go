// Package settings names everything that a user can set, with its default and
// its range. Where the values come from is the command line's business.
package settings

import (
	"cmp"
	"runtime"

	"causalmed/causal"
	"causalmed/train"
)

// Config is all that sits under the "causalmed" key of a settings file.
type Config struct {
	Settings `mapstructure:",squash"`
	// Threads is 0 for every core. It changes no result, so it is no part of Settings.
	Threads  int      `mapstructure:"threads" validate:"min=0,max=1024"`
	Explorer Explorer `mapstructure:"explorer"`
}

// Explorer holds the preferences of the terminal front end.
type Explorer struct {
	ASCII bool `mapstructure:"ascii"`
	Mouse bool `mapstructure:"mouse"`
}

// Settings decide, with the cohort, every bit of a run.
type Settings struct {
	Training  `mapstructure:",squash"`
	Split     Split     `mapstructure:"split" json:"split"`
	Discovery Discovery `mapstructure:"discovery" json:"discovery"`
	Effects   Effects   `mapstructure:"effects" json:"effects"`
}

// Training chooses the model and how it learns.
type Training = train.Settings

// Split says how patients are dealt into training, test and validation.
type Split struct {
	// ShuffleSeed is 0 to keep the order of the file.
	ShuffleSeed uint64 `mapstructure:"shuffle_seed" json:"shuffle_seed"`
}

// Discovery tunes the search for graphs.
type Discovery struct {
	MinTogether int `mapstructure:"min_together" json:"min_together" validate:"min=0,max=1000000"`
}

// Effects tunes the estimation of effects.
type Effects struct {
	PriorDeviation float64 `mapstructure:"prior_deviation" json:"prior_deviation" validate:"min=0.1,max=100"`
}

// Default returns the settings of a run for which the user sets nothing.
func Default() Settings {
	mining := causal.DefaultOptions()
	return Settings{
		Training:  train.DefaultSettings(),
		Discovery: Discovery{MinTogether: mining.MinTogether},
		Effects:   Effects{PriorDeviation: mining.PriorDeviation},
	}
}

// Mining returns the options of discovery and estimation.
func (s Settings) Mining() causal.Options {
	return causal.Options{MinTogether: s.Discovery.MinTogether, PriorDeviation: s.Effects.PriorDeviation}
}

// DDITarget is the DDI rate that the loss steers for (the paper's gamma).
func (s Settings) DDITarget() float64 { return s.Loss.DDITarget }

// Threads turns a setting of 0 into the number of cores.
func Threads(setting int) int { return cmp.Or(setting, runtime.GOMAXPROCS(0)) }
