package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/go-viper/mapstructure/v2"
	"github.com/spf13/cobra"
	"github.com/spf13/viper"

	"causalmed/core/settings"
	"causalmed/train/models"
)

// flagKeys gives the setting behind each flag.
var flagKeys = map[string]string{
	"model": "model", "epochs": "epochs", "seed": "seed", "threads": "threads",
	"ascii": "explorer.ascii", "mouse": "explorer.mouse",
}

var defaults = settings.Config{Settings: settings.Default()}.Values()

func isSetting(key string) bool {
	return slices.ContainsFunc(defaults, func(known settings.Value) bool { return known.Key == key })
}

func isGroup(key string) bool {
	return slices.ContainsFunc(defaults, func(known settings.Value) bool { return strings.HasPrefix(known.Key, key+".") })
}

func addConfigFlags(command *cobra.Command) {
	command.Flags().String("config", "", "read settings from `FILE` (default: ./config.yaml, if there is one)")
	command.Flags().Int("threads", 0, "threads to train on, which changes no result (default: every core)")
}

func addTrainingFlags(command *cobra.Command) {
	usual, flags := settings.Default(), command.Flags()
	flags.String("model", usual.Model, strings.Join(models.Names(), ", "))
	flags.Int("epochs", usual.Epochs, "passes over the training patients")
	flags.Uint64("seed", usual.Seed, "seed of the weights, the batches and the bootstrap")
	addSetFlag(command)
	completeWith(command, "model", models.Names()...)
}

func addSetFlag(command *cobra.Command) {
	command.Flags().StringArray("set", nil, "change any setting, as `KEY=VALUE`, such as network.layers=3; may be repeated")
	var keys []string
	for _, setting := range defaults {
		keys = append(keys, setting.Key+"=")
	}
	must(command.RegisterFlagCompletionFunc("set", cobra.FixedCompletions(keys, cobra.ShellCompDirectiveNoSpace|cobra.ShellCompDirectiveNoFileComp)))
}

func addExplorerFlags(command *cobra.Command) {
	command.Flags().Bool("ascii", false, "draw with ASCII characters only")
	command.Flags().Bool("mouse", false, "use the mouse, at the cost of selecting text with it")
}

// loadConfig lets flags win over the environment, that over the file, and that over the defaults.
func loadConfig(command *cobra.Command) (settings.Config, error) {
	config, sources := settings.Config{Settings: settings.Default()}, viper.New()
	path, _ := command.Flags().GetString("config")
	err := errors.Join(readConfigFile(sources, path), bindEnvironment(sources), bindFlags(sources, command))
	if err == nil {
		err = sources.Unmarshal(&config, viper.DecodeHook(parseStrictly), func(c *mapstructure.DecoderConfig) { c.TagName, c.Squash = "json", true })
	}
	if failed, ok := errors.AsType[*mapstructure.DecodeError](err); ok {
		err = fmt.Errorf("setting %s.%s %w", settings.Root, failed.Name(), failed.Unwrap())
	}
	if err == nil {
		err = config.Check()
	}
	if err != nil {
		return settings.Config{Settings: settings.Default()}, wrongCall{err}
	}
	config.Chosen = sources.AllKeys()
	return config, nil
}

// parseStrictly makes "2.5" epochs or a seed of "-1" an error, where Viper would round.
func parseStrictly(_, to reflect.Kind, value any) (parsed any, err error) {
	var wanted string
	text := strings.ToLower(strings.TrimSpace(fmt.Sprint(value)))
	switch to {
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
	case reflect.String:
		return text, nil
	case reflect.Slice:
		return mapstructure.DecodeHookExec(mapstructure.StringToWeakSliceHookFunc(","), reflect.ValueOf(value), reflect.ValueOf([]string{}))
	default:
		return value, nil
	}
	if err != nil {
		return nil, fmt.Errorf("is %q, but must be %s", text, wanted)
	}
	return parsed, nil
}

func readConfigFile(sources *viper.Viper, path string) error {
	named := path != ""
	path = cmp.Or(path, "config.yaml")
	content, err := os.ReadFile(path)
	if !named && (errors.Is(err, fs.ErrNotExist) || err == nil && !bytes.Contains(bytes.ToLower(content), []byte(settings.Root))) {
		return nil // absent, or another program's
	}
	if err != nil {
		return err
	}
	file := viper.New()
	file.SetConfigType("yaml")
	if err := file.ReadConfig(bytes.NewReader(content)); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	keys, found := file.AllKeys(), false
	if slices.Sort(keys); slices.Contains(keys, settings.Root) && (len(keys) > 1 || file.IsSet(settings.Root)) {
		return fmt.Errorf("%s has nothing under %q: indent the settings that belong to it", path, settings.Root+":")
	}
	for _, full := range keys {
		key, ours := strings.CutPrefix(full, settings.Root+".")
		found = found || ours || full == settings.Root
		switch value := file.Get(full); {
		case !ours, value == nil && (isGroup(key) || isSetting(key)):
		case !isSetting(key):
			return fmt.Errorf("%s: %w", path, unknownSetting(full))
		// The repository's own file lists every default, which is nobody's choice.
		case named || !slices.Contains(defaults, settings.Value{Key: key, Text: fmt.Sprint(value)}):
			sources.SetDefault(key, value)
		}
	}
	if named && !found && len(keys) > 0 {
		return fmt.Errorf("%s has no top-level key %q, under which all settings go", path, settings.Root+":")
	}
	return nil
}

// bindEnvironment binds each variable by itself, since Viper's AutomaticEnv lets
// one that is named after a group hide the group's settings.
func bindEnvironment(sources *viper.Viper) error {
	for _, entry := range os.Environ() {
		variable, value, _ := strings.Cut(entry, "=")
		name, ours := strings.CutPrefix(variable, strings.ToUpper(settings.Root)+"_")
		if !ours || value == "" {
			continue
		}
		switch key := settingNear(strings.ToLower(name)); {
		case key == "": // another program's, such as CAUSALMED_ROOT
		case spelledAsVariable(key) == strings.ToLower(name):
			must(sources.BindEnv(key, variable))
		default:
			return fmt.Errorf("the environment: %w", unknownSetting(variable))
		}
	}
	return nil
}

func spelledAsVariable(key string) string { return strings.ReplaceAll(key, ".", "_") }

// settingNear returns the setting that a variable names, or else one that it seems to be a slip for.
func settingNear(name string) (near string) {
	for _, setting := range defaults {
		spelled := spelledAsVariable(setting.Key)
		group, member, grouped := strings.Cut(setting.Key, ".")
		switch {
		case name == spelled:
			return setting.Key
		case levenshtein.ComputeDistance(name, spelled) <= min(2, len(spelled)/3),
			grouped && (strings.HasPrefix(name, group+"_") || name == member):
			near = setting.Key
		}
	}
	return near
}

func bindFlags(sources *viper.Viper, command *cobra.Command) error {
	assignments, _ := command.Flags().GetStringArray("set")
	for flag, key := range flagKeys {
		if command.Flags().Changed(flag) {
			assignments = append(assignments, key+"="+command.Flags().Lookup(flag).Value.String())
		}
	}
	given := map[string]string{}
	for _, assignment := range assignments {
		key, value, _ := strings.Cut(assignment, "=")
		key = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(key)), settings.Root+".")
		if !isSetting(key) {
			return fmt.Errorf("--set: %w", unknownSetting(settings.Root+"."+key))
		}
		if earlier, repeated := given[key]; repeated && earlier != value {
			return fmt.Errorf("setting %s is given twice, as %s and as %s: keep one", key, earlier, value)
		}
		given[key] = value
		sources.Set(key, value)
	}
	return nil
}

func unknownSetting(name string) error {
	return fmt.Errorf("unknown setting %s: `causalmed settings` lists them all", name)
}

func newSettingsCommand() *cobra.Command {
	command := &cobra.Command{Use: "settings", Short: "List every setting with the value in force", Args: cobra.NoArgs}
	addTrainingFlags(command)
	addConfigFlags(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		// An unknown key sends people here, so the defaults are listed even then.
		config, err := loadConfig(command)
		for _, setting := range config.Values() {
			fmt.Fprintf(command.OutOrStdout(), "%s.%s = %s\n", settings.Root, setting.Key, setting.Text)
		}
		return err
	}
	return command
}
