package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	urfave "github.com/urfave/cli/v2"
)

type flagKind uint8

const (
	switchFlag       flagKind = iota
	textFlag                  // one value
	optionalTextFlag          // one value, or none, which reads as ""
	numberFlag
	listFlag         // one value or more
	optionalListFlag // any number of values
)

// A flag is one row of a command's table, which drives parsing, settings, help and completion.
type flag struct {
	name      string
	short     string // after one dash; may have several letters
	kind      flagKind
	meta      string // the value's name in the help
	usage     string
	preset    []string // the default
	choices   []string
	negatable bool     // --no-NAME exists
	env       string   // the variable that beats .kapitan
	keys      []string // SECTION.KEY places in .kapitan, if not the command's sections and then global
	lineOnly  bool     // never read from .kapitan
	ignored   bool     // accepted for Kapitan's sake, and left out of the help
	unlisted  bool     // it works, and is left out of the help
	own       bool     // not Kapitan's, so it loses a tie between prefixes
}

func (f flag) isList() bool { return f.kind == listFlag || f.kind == optionalListFlag }

func (f flag) isListed() bool { return !f.ignored && !f.unlisted }

// check returns the value in the form that urfave/cli reads correctly.
func (f flag) check(text string) (string, error) {
	if f.kind == numberFlag {
		n, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil {
			return "", fmt.Errorf("%q is not a whole number", text)
		}
		return strconv.Itoa(n), nil
	}
	if f.choices != nil && !slices.Contains(f.choices, text) {
		return "", fmt.Errorf("%q is not one of %s", text, strings.Join(f.choices, ", "))
	}
	return text, nil
}

// declare returns the flag for urfave/cli. Defaults arrive as arguments, like every other setting.
func (f flag) declare() urfave.Flag {
	switch {
	case f.kind == switchFlag:
		return &urfave.BoolFlag{Name: f.name}
	case f.kind == numberFlag:
		return &urfave.IntFlag{Name: f.name}
	case f.isList():
		return &urfave.StringSliceFlag{Name: f.name, KeepSpace: true}
	default:
		return &urfave.StringFlag{Name: f.name}
	}
}

func preset(values ...string) []string { return values }

func helpFlag() flag {
	return flag{name: "help", short: "h", lineOnly: true, usage: "show this help"}
}
