package expr

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/pkg/value"
)

// A Query is one $[ ... ].
type Query struct {
	Written string
	Names   bool     // it gives the list of the targets that pass
	Export  []string // or else a mapping of each such target to this export
	Tests   []Test
}

// A Test compares an export with a literal, or with a parameter of the target that asks.
type Test struct {
	Or      bool // how it joins the tests before it
	Negated bool
	Export  []string
	Self    []string
	Literal value.Value
}

func (s *Syntax) parseQuery(written, body string) (*Query, *Error) {
	q := &Query{Written: written}
	if err := s.readQuery(q, strings.Fields(body)); err != nil {
		return nil, &Error{
			Message: fmt.Sprintf("%s is not a query: %v", schema.Excerpt(written), err),
			Hint: fmt.Sprintf("a query reads %s exports%sa if exports%[2]sb == value %s; %s",
				s.QueryOpen, s.Delimiter, s.QueryClose, s.escapeHint(s.QueryOpen)),
		}
	}
	return q, nil
}

func (s *Syntax) readQuery(q *Query, words []string) error {
	for len(words) > 0 && (strings.EqualFold(words[0], "+AllEnvs") || strings.EqualFold(words[0], "+IgnoreErrors")) {
		words = words[1:]
	}
	if len(words) == 0 {
		return errors.New("it is empty")
	}
	if q.Names = strings.EqualFold(words[0], "if"); !q.Names {
		if q.Export = s.pathAfter("exports", words[0]); q.Export == nil {
			return errors.New(`it must start with "exports" or "if"`)
		}
		words = words[1:]
	}
	for ; len(words) > 0; words = words[4:] {
		joiner := strings.ToLower(words[0])
		switch first := len(q.Tests) == 0; {
		case first && joiner != "if":
			return fmt.Errorf(`expected "if", found %q`, schema.Excerpt(words[0]))
		case !first && joiner != "and" && joiner != "or":
			return fmt.Errorf(`expected "and" or "or", found %q`, schema.Excerpt(words[0]))
		case len(words) < 4 || words[2] != "==" && words[2] != "!=":
			return errors.New("a test is X == Y or X != Y, with spaces")
		}
		test, err := s.readTest(words[1], words[3])
		if err != nil {
			return err
		}
		test.Or, test.Negated = joiner == "or", words[2] == "!="
		q.Tests = append(q.Tests, test)
	}
	return nil
}

func (s *Syntax) readTest(left, right string) (Test, error) {
	if s.pathAfter("exports", left) == nil {
		left, right = right, left
	}
	test := Test{Export: s.pathAfter("exports", left), Self: s.pathAfter("self", right)}
	if test.Export == nil || s.pathAfter("exports", right) != nil {
		return Test{}, errors.New("exactly one side of a test must be an export")
	}
	if test.Self == nil {
		test.Literal = literal(right)
	}
	return test, nil
}

// pathAfter returns the rest of a path that starts with root, or nil.
func (s *Syntax) pathAfter(root, word string) []string {
	if path := s.SplitPath(word); len(path) > 1 && strings.EqualFold(path[0], root) {
		return path[1:]
	}
	return nil
}

func literal(word string) value.Value {
	if strings.EqualFold(word, "true") || strings.EqualFold(word, "false") {
		return value.NewBool(strings.EqualFold(word, "true"))
	}
	if strings.Trim(strings.TrimPrefix(word, "-"), "0123456789.") == "" {
		if integer, ok := new(big.Int).SetString(word, 10); ok {
			return value.NewBigInt(integer)
		}
		if decimal, err := strconv.ParseFloat(word, 64); err == nil {
			return value.NewFloat(decimal)
		}
	}
	return value.NewString(word)
}
