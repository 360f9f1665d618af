package lint

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

const (
	yamllintFile = ".yamllint"
	maxExtends   = 16
)

// The yamllint rules that have a counterpart here. An option follows its rule after a slash.
const (
	keyDuplicates = "key-duplicates"
	truthy        = "truthy"
	floatValues   = "float-values"
	octalValues   = "octal-values"
	implicitOctal = octalValues + "/forbid-implicit-octal"
	explicitOctal = octalValues + "/forbid-explicit-octal"
)

// yamllint is what purser takes from a .yamllint file: which of its own checks are turned off, and where.
type yamllint struct {
	reader  *files.Reader
	exists  bool
	rules   map[string]value.Value
	ignored patterns
	preset  string // default or relaxed, if it extends one of those
}

func readYamllint(reader *files.Reader) (*yamllint, error) {
	y := &yamllint{reader: reader, rules: map[string]value.Value{}}
	if _, err := reader.Stat(yamllintFile); errors.Is(err, fs.ErrNotExist) {
		return y, nil
	}
	y.exists = true
	return y, y.read(value.NewString(yamllintFile), 0)
}

func (y *yamllint) read(name value.Value, depth int) error {
	data, err := y.reader.ReadFile(name.Text())
	if err != nil {
		return diag.Errorf(name.Pos(), "%w", err)
	}
	config, err := codec.ReadYAML(data, codec.ReadOptions{File: name.Text()})
	if err != nil {
		return err
	}
	for _, v := range []value.Value{config, config.Get("rules")} {
		if v.Kind() != value.Map && !v.IsNull() {
			return diag.Errorf(v.Pos(), "this must be a mapping, not a %s", v.Kind()).WithHint("write rules: {truthy: disable}")
		}
	}
	switch base := config.Get("extends"); {
	case base.Text() == "":
	case base.Text() == "default" || base.Text() == "relaxed":
		y.preset = base.Text()
	case depth == maxExtends:
		return diag.Errorf(base.Pos(), "these files extend each other")
	default:
		if err := y.read(base, depth+1); err != nil {
			return err
		}
	}
	for _, rule := range config.Get("rules").Entries() {
		y.rules[rule.Key.Text()] = rule.Value
	}
	y.ignored = append(y.ignored, parsePatterns(config.Get("ignore"))...)
	for _, file := range lines(config.Get("ignore-from-file")) {
		if data, err = y.reader.ReadFile(file); err != nil {
			return diag.Errorf(config.Get("ignore-from-file").Pos(), "%w", err)
		}
		y.ignored = append(y.ignored, parsePatterns(value.NewString(string(data)))...)
	}
	return nil
}

func isOff(setting value.Value) bool {
	return setting.Text() == "disable" || setting.Kind() == value.Bool && !setting.Bool()
}

func (y *yamllint) silences(rule, file string) bool {
	name, option, _ := strings.Cut(rule, "/")
	if setting, set := y.rules[name]; set {
		return isOff(setting) || isOff(setting.Get(option)) || parsePatterns(setting.Get("ignore")).match(file)
	}
	// The file replaces Kapitan's two rules, so those are on only if its preset has them.
	switch name {
	case keyDuplicates:
		return y.exists && y.preset == ""
	case octalValues:
		return y.exists
	}
	return name == truthy && y.preset == "relaxed"
}

// notes names the rules that the file asks for and purser does not check.
func (y *yamllint) notes() []*diag.Diagnostic {
	var unchecked []string
	for _, name := range slices.Sorted(maps.Keys(y.rules)) {
		if !isOff(y.rules[name]) && !slices.Contains([]string{keyDuplicates, truthy, octalValues}, name) {
			unchecked = append(unchecked, name)
		}
	}
	if y.preset != "" {
		unchecked = append(unchecked, "the layout rules of "+y.preset)
	}
	if unchecked == nil {
		return nil
	}
	note := diag.Notef(diag.Pos{File: yamllintFile}, "purser does not check %s", strings.Join(unchecked, ", "))
	return []*diag.Diagnostic{note.WithHint("run yamllint for those; purser follows key-duplicates, octal-values, truthy and ignore")}
}

// A comment is one "# yamllint ACTION rule:NAME ..." in an inventory file.
type comment struct {
	line   int // the one that it applies to, or from which on
	action string
	rules  []string // none means all
}

type comments []comment

func readComments(text string) (all comments) {
	for i, line := range strings.Split(text, "\n") {
		before, directive, _ := strings.Cut(line, "# yamllint ")
		if words := strings.Fields(strings.ReplaceAll(directive, "rule:", "")); len(words) > 0 {
			c := comment{i + 1, words[0], words[1:]}
			if strings.TrimSpace(before) == "" {
				c.line++
			}
			all = append(all, c)
		}
	}
	return all
}

// silences lets disable-file turn off any finding, and the other actions those that have a rule.
func (all comments) silences(rule string, line int) (off bool) {
	name, _, _ := strings.Cut(rule, "/")
	for _, c := range all {
		switch {
		case c.action == "disable-file":
			return true
		case name == "" || c.line > line || len(c.rules) > 0 && !slices.Contains(c.rules, name):
		case c.action == "disable-line" && c.line == line:
			return true
		case c.action == "disable" || c.action == "enable":
			off = c.action == "disable"
		}
	}
	return off
}
