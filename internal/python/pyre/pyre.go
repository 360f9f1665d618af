// Package pyre matches regular expressions that are written for Python's re module.
// It translates them for regexp2, whose own syntax is .NET's.
package pyre

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/dlclark/regexp2"
	"github.com/dlclark/regexp2/syntax"
)

// Timeout bounds the search for one match, since a pattern may backtrack for ever.
const Timeout = 2 * time.Second

// Flags are re.IGNORECASE and re.MULTILINE.
type Flags struct{ IgnoreCase, Multiline bool }

// A Cache compiles each pattern once. The zero value is ready, and safe for concurrent use.
type Cache struct{ patterns sync.Map }

// A Pattern is a compiled expression.
type Pattern struct {
	Groups int

	names    []string // of the groups, from the first; "" for one without
	search   *regexp2.Regexp
	nonEmpty *regexp2.Regexp // matches only at the start, and not the empty string
}

// Compile is re.compile.
func (c *Cache) Compile(expression string, flags Flags) (*Pattern, error) {
	type key struct {
		expression string
		flags      Flags
	}
	if p, ok := c.patterns.Load(key{expression, flags}); ok {
		return p.(*Pattern), nil
	}
	p, err := compile(expression, flags)
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		err = fmt.Errorf(fault.Code.String(), fault.Args...) // its own text shows the translation
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the pattern %q: %w", expression, err)
	}
	c.patterns.Store(key{expression, flags}, p)
	return p, nil
}

func compile(expression string, flags Flags) (p *Pattern, err error) {
	t := &translator{rest: expression}
	if err := t.translate(); err != nil {
		return nil, err
	}
	options := regexp2.None
	if flags.IgnoreCase {
		options |= regexp2.IgnoreCase
	}
	if flags.Multiline {
		options |= regexp2.Multiline
	}
	p = &Pattern{Groups: len(t.names), names: t.names}
	if p.search, err = regexp2.Compile(string(t.out), options); err != nil {
		return nil, err
	}
	if p.nonEmpty, err = regexp2.Compile(`\G(?:`+string(t.out)+`)(?!\G)`, options); err != nil {
		return nil, err
	}
	p.search.MatchTimeout, p.nonEmpty.MatchTimeout = Timeout, Timeout
	return p, nil
}

// Group returns the number of the group with that name or number.
func (p *Pattern) Group(name string) (int, error) { return groupNumber(p.names, name) }

func groupNumber(names []string, name string) (int, error) {
	if number, err := strconv.ParseUint(name, 10, 31); err == nil && int(number) <= len(names) {
		return int(number), nil
	}
	if i := slices.Index(names, name); i >= 0 && name != "" {
		return i + 1, nil
	}
	return 0, fmt.Errorf("the pattern has no group %q", name)
}

// A Match is a stretch of the text, counted in characters.
type Match struct {
	Start, End int
	found      *regexp2.Match
}

// Group returns the text of a group, and whether it took part in the match. Group 0 is the whole.
func (m Match) Group(number int) (string, bool) {
	group := m.found.GroupByNumber(number)
	if group == nil || len(group.Captures) == 0 {
		return "", false
	}
	return group.String(), true
}

// Matches is re.finditer. An error ends it.
func (p *Pattern) Matches(ctx context.Context, text []rune) iter.Seq2[Match, error] {
	return func(yield func(Match, error) bool) {
		found, err := p.search.FindRunesMatch(text)
		for err == nil && found != nil && ctx.Err() == nil {
			match := Match{found.Index, found.Index + found.Length, found}
			if !yield(match, nil) {
				return
			}
			found, err = p.after(match, text)
		}
		if err != nil { // regexp2 fails only by timing out, and its message holds the text
			yield(Match{}, fmt.Errorf("the pattern takes more than the limit of %v to match", Timeout))
		} else if ctx.Err() != nil {
			yield(Match{}, ctx.Err())
		}
	}
}

// after finds the next match. After an empty one, Python first tries for a longer one in the same place.
func (p *Pattern) after(last Match, text []rune) (*regexp2.Match, error) {
	if last.Start < last.End {
		return p.search.FindRunesMatchStartingAt(text, last.End)
	}
	if found, err := p.nonEmpty.FindRunesMatchStartingAt(text, last.End); found != nil || err != nil || last.End == len(text) {
		return found, err
	}
	return p.search.FindRunesMatchStartingAt(text, last.End+1)
}
