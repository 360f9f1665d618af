package validate

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/dlclark/regexp2"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/folder"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A match that backtracks for longer fails.
const longestMatch = 5 * time.Second

// Parameters checks targets against the schema.yml of their inventory, also concurrently. A nil one finds nothing.
type Parameters struct {
	// File is the schema's name in messages.
	File string
	// NoCode is for an inventory that was opened with that option, in which ??? may be any value.
	NoCode bool

	schema schema
	tags   tagFinder
}

// OpenParameters reads the schema in an inventory folder, and the files that it refers to. It returns nil if there is none.
func OpenParameters(tree *files.Tree, inventoryPath string, registry *reftypes.Registry) (*Parameters, error) {
	for _, name := range folder.SchemaNames() {
		path := filepath.Join(tree.Abs(inventoryPath), name)
		if _, err := tree.FS().Lstat(path); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		c := newCompiler(tree, jsonschema.Draft2020)
		c.library.UseRegexpEngine(compilePattern)
		compiled, err := c.compileFile(path)
		if err != nil {
			return nil, err
		}
		return &Parameters{File: tree.Display(path), schema: compiled, tags: tagsOf(registry)}, nil
	}
	return nil, nil //nolint:nilnil // a schema is optional
}

func tagsOf(registry *reftypes.Registry) tagFinder {
	return func(text string) []session.Tag { return session.TagsOf(registry, text) }
}

// Check returns an error for each fault, at the line that set the value. One that no line causes is put in the target's file.
func (p *Parameters) Check(parameters value.Value, targetFile string) (found []*diag.Diagnostic) {
	if p == nil {
		return nil
	}
	in := instance{root: parameters, name: "parameters", tags: p.tags, rangeOf: func(v value.Value) valueRange {
		if p.NoCode && v.Text() == model.Unset {
			return anything
		}
		return itself
	}}
	for _, f := range in.check(p.schema) {
		if f.unknown && len(f.path) == 1 && slices.Contains([]string{"kapitan", "_kapitan_", "_reclass_"}, f.path[0]) {
			continue // every target has them
		}
		found = append(found, f.with("by "+p.File).diagnostic("", diag.Pos{File: targetFile}))
	}
	return found
}

// A pattern is ECMAScript's, as JSON Schema has it. Go's own have no lookahead.
type pattern struct{ *regexp2.Regexp }

func compilePattern(source string) (jsonschema.Regexp, error) {
	compiled, err := regexp2.Compile(source, regexp2.ECMAScript|regexp2.Unicode)
	if err != nil {
		return nil, err
	}
	compiled.MatchTimeout = longestMatch
	return pattern{compiled}, nil
}

func (p pattern) MatchString(text string) bool {
	matches, err := p.Regexp.MatchString(text)
	return matches && err == nil
}
