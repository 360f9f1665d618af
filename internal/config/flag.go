// Package config is purser's settings: the flags that the command and the library share, and .kapitan.
package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Flag is one row of a command's table, which drives parsing, .kapitan, help and completion.
type Flag struct {
	Name    string
	Short   string // after one dash; may have several letters
	Into    Destination
	Given   *bool  // set if the flag is on the command line; may be nil
	Meta    string // the value's name in the help
	Usage   string
	Preset  []string // the default
	Choices []string
	Env     string   // the variable that beats .kapitan
	Keys    []string // SECTION.KEY places in .kapitan, if not the command's sections and then global

	Negatable bool // --no-NAME exists
	LineOnly  bool // never read from .kapitan
	Unlisted  bool // it works, and is left out of the help
	Own       bool // not Kapitan's, so it loses a tie between prefixes
}

// Preset is a flag's default.
func Preset(values ...string) []string { return values }

// Ignored is a flag that is accepted for Kapitan's sake, and left out of the help.
func Ignored(name string, kind Kind) Flag {
	return Flag{Name: name, Into: Destination{Kind: kind, set: func(string) {}}, LineOnly: true, Unlisted: true}
}

// Check returns a value in the form that its Destination takes.
func (f Flag) Check(text string) (string, error) {
	if f.Into.Kind == NumberKind {
		n, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil {
			return "", fmt.Errorf("%q is not a whole number", text)
		}
		return strconv.Itoa(n), nil
	}
	if f.Choices != nil && !slices.Contains(f.Choices, text) {
		return "", fmt.Errorf("%q is not one of %s", text, strings.Join(f.Choices, ", "))
	}
	return text, nil
}

// keys returns the places in .kapitan of a flag whose command reads these sections.
func (f Flag) keys(sections []string) []string {
	if f.Keys != nil {
		return f.Keys
	}
	var keys []string
	for _, section := range append(slices.Clip(sections), "global") {
		keys = append(keys, section+"."+f.Name)
	}
	return keys
}

// fromVariable returns nil if the flag's variable is unset or empty.
func (f Flag) fromVariable(lookupEnv func(string) (string, bool)) ([]string, error) {
	if f.Env == "" {
		return nil, nil
	}
	text, _ := lookupEnv(f.Env)
	if text == "" {
		return nil, nil
	}
	if f.Into.Kind != SwitchKind {
		checked, err := f.Check(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Env, err)
		}
		return []string{checked}, nil
	}
	switch strings.ToLower(text) {
	case "1", "true", "yes", "on":
		return []string{"true"}, nil
	case "0", "false", "no", "off":
		return []string{"false"}, nil
	}
	return nil, fmt.Errorf("%s: %q is neither true nor false", f.Env, text)
}
