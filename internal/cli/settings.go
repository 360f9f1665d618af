package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

const (
	settingsFile   = ".kapitan"
	kapitanVersion = "0.36.0" // the release that purser matches
)

// settings is the content of .kapitan.
type settings struct {
	text     []byte
	root     value.Value
	warnings []*diag.Diagnostic
}

func readSettings() (s settings, err error) {
	s.text, err = os.ReadFile(settingsFile)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err != nil {
		return s, err
	}
	warn := func(d *diag.Diagnostic) { s.warnings = append(s.warnings, d) }
	if s.root, err = codec.ReadYAML(s.text, codec.ReadOptions{File: settingsFile, Warn: warn}); err != nil {
		return s, err
	}
	return s, checkMapping(s.root, "the file")
}

func (s settings) changed() bool {
	text, _ := os.ReadFile(settingsFile) // a missing file is as good as an empty one
	return !bytes.Equal(text, s.text)
}

func checkMapping(v value.Value, what string) error {
	if v.IsNull() || v.Kind() == value.Map {
		return nil
	}
	return diag.Errorf(v.Pos(), "%s must be a mapping, not a %s", what, v.Kind()).
		WithHint("write settings as `compile: {refs-path: ./refs}`")
}

// complete gives each flag that was not typed the first of its variable, its setting and its default.
func (s settings) complete(c command, typed commandLine) (commandLine, error) {
	full := commandLine{flags: map[string][]string{}, positionals: typed.positionals}
	for _, f := range c.flags {
		values, found := typed.flags[f.name]
		var err error
		if !found && f.env != "" {
			values, err = fromVariable(f)
			found = values != nil
		}
		if !found && err == nil && !f.lineOnly && !f.ignored {
			values, err = s.lookup(f, c.settingKeys(f))
			found = values != nil
		}
		if err != nil {
			return full, err
		}
		if !found {
			values = f.preset
		}
		full.flags[f.name] = values
	}
	return full, nil
}

func fromVariable(f flag) ([]string, error) {
	text := os.Getenv(f.env)
	if text == "" {
		return nil, nil
	}
	if f.kind != switchFlag {
		checked, err := f.check(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.env, err)
		}
		return []string{checked}, nil
	}
	switch strings.ToLower(text) {
	case "1", "true", "yes", "on":
		return []string{"true"}, nil
	case "0", "false", "no", "off":
		return []string{"false"}, nil
	}
	return nil, fmt.Errorf("%s: %q is neither true nor false", f.env, text)
}

// lookup returns nil if none of the keys is set.
func (s settings) lookup(f flag, keys []string) ([]string, error) {
	for _, key := range keys {
		sectionName, name, _ := strings.Cut(key, ".")
		section := s.root.Get(sectionName)
		if err := checkMapping(section, "the section "+sectionName); err != nil {
			return nil, err
		}
		if v := section.Get(name); !v.IsNull() {
			return settingValues(f, key, v)
		}
	}
	return nil, nil
}

func settingValues(f flag, key string, v value.Value) ([]string, error) {
	items := []value.Value{v}
	if f.isList() && v.Kind() == value.List {
		items = v.Items()
	}
	values := []string{}
	for _, item := range items {
		text, want, hint := item.Text(), value.String, "put the value in quotes"
		switch {
		case f.kind == switchFlag:
			text, want, hint = strconv.FormatBool(item.Bool()), value.Bool, "write true or false, without quotes"
		case f.kind == numberFlag:
			text, want, hint = item.Digits(), value.Int, "write a whole number, without quotes"
		case f.isList() && item.Kind() == value.Map:
			hint = "write a list, as in [" + f.meta + "]"
		case item.Kind() == value.List || item.Kind() == value.Map:
			hint = "write one value"
		}
		if item.Kind() != want {
			return nil, diag.Errorf(item.Pos(), "%s has the wrong type: %s instead of %s", key, item.Kind(), want).WithHint(hint)
		}
		checked, err := f.check(text)
		if err != nil {
			return nil, diag.Errorf(item.Pos(), "%s: %w", key, err)
		}
		values = append(values, checked)
	}
	return values, nil
}

// versionWarning compares the version key with Kapitan's, part by part, as far as the shorter goes.
func (s settings) versionWarning() []*diag.Diagnostic {
	v := s.root.Get("version")
	pinned := v.Text() + v.Spelling()
	if v.IsNull() || pinned == "" {
		return nil
	}
	have, want := strings.Split(kapitanVersion, "."), strings.Split(pinned, ".")
	if n := min(len(have), len(want)); slices.Equal(have[:n], want[:n]) {
		return nil
	}
	return []*diag.Diagnostic{diag.Warningf(v.Pos(), "this project is pinned to Kapitan %s, and purser matches Kapitan %s", pinned, kapitanVersion).
		WithHint("check the output, then change the version or pass --ignore-version-check")}
}

func isSettingsFile(path string) bool {
	abs, _ := filepath.Abs(path)
	own, _ := filepath.Abs(settingsFile)
	return abs == own
}
