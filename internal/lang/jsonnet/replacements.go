package jsonnet

import (
	_ "embed"
	"errors"
	"math"
	"strings"
	"sync"

	"github.com/google/go-jsonnet"
	"github.com/google/go-jsonnet/ast"
)

//go:embed replacements.jsonnet
var replacementSource string

// replacements returns the tree of each function in replacements.jsonnet, by name.
var replacements = sync.OnceValue(func() map[string]ast.Node {
	tree, err := jsonnet.SnippetToAST("<replacements>", replacementSource)
	if err != nil {
		panic(err)
	}
	linkPlaceholders(&tree)
	functions := map[string]ast.Node{}
	for _, f := range tree.(*ast.Local).Body.(*ast.DesugaredObject).Fields {
		functions[f.Name.(*ast.LiteralString).Value] = tuned(f.Body)
	}
	return functions
})

// linkPlaceholders gives stock.NAME and formatString their meaning.
func linkPlaceholders(place *ast.Node) {
	eachChild(*place, linkPlaceholders)
	switch n := (*place).(type) {
	case *ast.Var:
		if n.Id == "formatString" {
			*place = link(helperLink, "$format")
		}
	case *ast.Index:
		if v, ok := n.Target.(*ast.Var); ok && v.Id == "stock" {
			*place = link(stockLink, n.Index.(*ast.LiteralString).Value)
		}
	}
}

func fastNatives() []Native {
	return []Native{
		{"$decimal", params("number"), func(args []any) (any, error) {
			if f, ok := args[0].(float64); ok {
				return decimal(f), nil
			}
			return nil, errors.New("%d needs a number")
		}},
		{"$span", params("length", "index", "end", "step"), func(args []any) (any, error) {
			return span(args[0].(float64), args[1], args[2], args[3]), nil
		}},
		{"$upper", params("str"), func(args []any) (any, error) { return shiftLetters(args[0].(string), 'a', 'A'), nil }},
		{"$lower", params("str"), func(args []any) (any, error) { return shiftLetters(args[0].(string), 'A', 'a'), nil }},
		{"$find", params("pat", "str"), func(args []any) (any, error) { return findAll(args[0].(string), args[1].(string)), nil }},
	}
}

// span returns the start and the length of a slice, or nil unless its bounds are whole and its step is one.
func span(length float64, index, end, step any) any {
	bound := func(given any, otherwise float64) (float64, bool) {
		f, ok := given.(float64)
		if !ok {
			return otherwise, given == nil
		}
		whole := f == math.Floor(f)
		if f < 0 {
			f += length
		}
		return min(max(f, 0), length), whole
	}
	from, fromOK := bound(index, 0)
	to, toOK := bound(end, length)
	if !fromOK || !toOK || step != nil && step != any(1.0) {
		return nil
	}
	return []any{from, max(to-from, 0)}
}

func shiftLetters(s string, from, to rune) string {
	return strings.Map(func(r rune) rune {
		if from <= r && r < from+26 {
			return r - from + to
		}
		return r
	}, s)
}

// findAll counts in code points, and includes matches that overlap.
func findAll(pattern, s string) []any {
	var found []any
	count := 0
	for i := range s {
		if pattern != "" && strings.HasPrefix(s[i:], pattern) {
			found = append(found, count)
		}
		count++
	}
	return found
}
