package cli

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/config"
	"github.com/purser-dev/purser/internal/suggest"
)

// A commandLine is what the user typed, read as Python's argparse reads it.
type commandLine struct {
	flags       map[string][]string // by long name; the last occurrence wins
	positionals []string
}

// arguments returns the line in the one form that urfave/cli reads the same way:
// one --name=value for each value, then the positionals.
func (line commandLine) arguments() []string {
	var args []string
	for _, name := range slices.Sorted(maps.Keys(line.flags)) {
		for _, text := range line.flags[name] {
			args = append(args, "--"+name+"="+text)
		}
	}
	return append(append(args, "--"), line.positionals...)
}

// A spelling is one way to write a flag.
type spelling struct {
	text    string
	flag    config.Flag
	negated bool
}

func spellings(flags []config.Flag) []spelling {
	var all []spelling
	for _, f := range flags {
		all = append(all, spelling{text: "--" + f.Name, flag: f})
		if f.Short != "" {
			all = append(all, spelling{text: "-" + f.Short, flag: f})
		}
		if f.Negatable {
			all = append(all, spelling{text: "--no-" + f.Name, flag: f, negated: true})
		}
	}
	return all
}

type argParser struct {
	known []spelling
	rest  []string
	line  commandLine
}

// parseArgs reads args, and marks their flags as Given. With stopAtPositional, everything from the first positional on is positional.
func parseArgs(flags []config.Flag, args []string, stopAtPositional bool) (commandLine, error) {
	p := argParser{known: spellings(flags), rest: args, line: commandLine{flags: map[string][]string{}}}
	for len(p.rest) > 0 {
		word := p.rest[0]
		isFlag := p.isFlag(word)
		if !isFlag && stopAtPositional {
			break
		}
		p.rest = p.rest[1:]
		if word == "--" {
			break
		}
		if !isFlag {
			p.line.positionals = append(p.line.positionals, word)
		} else if err := p.readFlag(word); err != nil {
			return p.line, err
		}
	}
	p.line.positionals = append(p.line.positionals, p.rest...)
	return p.line, nil
}

// isFlag tells flags from values: a lone dash, a negative number and text with a space are values.
func (p *argParser) isFlag(word string) bool {
	if len(word) < 2 || word[0] != '-' || strings.Trim(word[1:], "0123456789.") == "" {
		return false
	}
	if !strings.Contains(word, " ") {
		return true
	}
	_, _, err := p.resolve(word)
	return err == nil
}

// resolve returns the flag that word starts with, and what follows it in the word, with any =.
func (p *argParser) resolve(word string) (found spelling, tail string, err error) {
	name, _, _ := strings.Cut(word, "=")
	if s, ok := p.exact(name); ok {
		return s, word[len(name):], nil
	}
	if !strings.HasPrefix(word, "--") {
		if s, ok := p.exact(word[:2]); ok {
			return s, word[2:], nil
		}
	}
	switch matches := p.startingWith(name); {
	case len(matches) == 1 && len(strings.TrimLeft(name, "-")) > 0:
		return matches[0], word[len(name):], nil
	case len(matches) > 1:
		return spelling{}, "", config.UsageErrorf("%s is ambiguous: it could be %s", name, strings.Join(texts(matches), ", "))
	}
	unknown := &config.UsageError{Message: "unknown flag " + name}
	if len(name) > len("-x") { // any letter is one edit from any other
		unknown.Hint = suggest.Hint(name, texts(p.known))
	}
	return spelling{}, "", unknown
}

func (p *argParser) exact(text string) (spelling, bool) {
	i := slices.IndexFunc(p.known, func(s spelling) bool { return s.text == text })
	if i < 0 {
		return spelling{}, false
	}
	return p.known[i], true
}

// startingWith prefers Kapitan's flags, so that a prefix which worked there keeps its meaning.
func (p *argParser) startingWith(prefix string) []spelling {
	var kapitans, own []spelling
	for _, s := range p.known {
		switch {
		case !strings.HasPrefix(s.text, prefix):
		case s.flag.Own || s.negated && s.flag.Name != "reveal":
			own = append(own, s)
		default:
			kapitans = append(kapitans, s)
		}
	}
	if len(kapitans) > 0 {
		return kapitans
	}
	return own
}

func texts(all []spelling) []string {
	list := make([]string, len(all))
	for i, s := range all {
		list[i] = s.text
	}
	return list
}

func (p *argParser) readFlag(word string) error {
	s, tail, err := p.resolve(word)
	if err != nil {
		return err
	}
	if s.flag.Given != nil {
		*s.flag.Given = true
	}
	if s.flag.Into.Kind != config.SwitchKind {
		return p.readValues(s, tail)
	}
	p.line.flags[s.flag.Name] = []string{strconv.FormatBool(!s.negated)}
	switch {
	case tail == "":
		return nil
	case tail[0] == '=' || tail[0] == '-':
		return config.UsageErrorf("%s takes no value", s.text)
	}
	return p.readFlag("-" + tail) // bundled short flags
}

func (p *argParser) readValues(s spelling, joined string) error {
	values := []string{}
	if joined != "" {
		values = append(values, strings.TrimPrefix(joined, "="))
	}
	for joined == "" && len(p.rest) > 0 && !p.isFlag(p.rest[0]) && (len(values) == 0 || s.flag.Into.Kind.IsList()) {
		values, p.rest = append(values, p.rest[0]), p.rest[1:]
	}
	switch {
	case len(values) > 0 || s.flag.Into.Kind == config.OptionalListKind:
	case s.flag.Into.Kind == config.OptionalTextKind:
		values = []string{""}
	default:
		return config.UsageErrorf("%s needs a value", s.text)
	}
	for i, text := range values {
		checked, err := s.flag.Check(text)
		if err != nil {
			return config.UsageErrorf("%s: %v", s.text, err)
		}
		values[i] = checked
	}
	p.line.flags[s.flag.Name] = values
	return nil
}
