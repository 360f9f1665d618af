package jsonnet

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/purser-dev/purser/internal/python/pyre"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

const schemaURL = "purser:///schema"

// validate is the native jsonschema_validate.
func (e *evaluation) validate(instanceText, schemaText string) (value.Value, error) {
	instance, err := jsonschema.UnmarshalJSON(strings.NewReader(instanceText))
	if err != nil {
		return value.Value{}, notJSON("jsonschema", err.Error())
	}
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(schemaText))
	if err != nil {
		return value.Value{}, notJSON("jsonschema", err.Error())
	}
	var stopped error
	schema, err := e.compileSchema(document, &stopped)
	if err != nil {
		return value.Value{}, diag.Newf("the JSON Schema is not valid").WithDetail(strings.ReplaceAll(err.Error(), schemaURL, ""))
	}
	failure, failed := errors.AsType[*jsonschema.ValidationError](schema.Validate(instance))
	var reasons []string
	if failed {
		reasons = leafReasons(failure)
		// The library walks Go maps, and a reason may end up in the output.
		slices.Sort(reasons)
	}
	return value.NewMap(value.Field("valid", value.NewBool(!failed)), value.Field("reason", value.NewString(strings.Join(reasons, "\n")))), stopped
}

func (e *evaluation) compileSchema(document any, stopped *error) (*jsonschema.Schema, error) {
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.AssertFormat()
	// No loader: a $ref to a file would be a read that the host does not see.
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	// Kapitan matches patterns with Python's re.
	compiler.UseRegexpEngine(func(source string) (jsonschema.Regexp, error) {
		compiled, err := e.patterns.Compile(source, pyre.Flags{})
		return pattern{e.ctx, source, compiled, stopped}, err
	})
	compiler.RegisterFormat(&jsonschema.Format{Name: "email", Validate: checkEmail})
	if err := compiler.AddResource(schemaURL, document); err != nil {
		return nil, err
	}
	return compiler.Compile(schemaURL)
}

// checkEmail asks no more than Python's jsonschema does.
func checkEmail(v any) error {
	if text, ok := v.(string); ok && !strings.Contains(text, "@") {
		return errors.New("it has no @")
	}
	return nil
}

func leafReasons(failure *jsonschema.ValidationError) []string {
	if extra, ok := failure.ErrorKind.(*kind.AdditionalProperties); ok {
		slices.Sort(extra.Properties)
	}
	if len(failure.Causes) == 0 {
		return []string{failure.Error()}
	}
	var reasons []string
	for _, cause := range failure.Causes {
		reasons = append(reasons, leafReasons(cause)...)
	}
	return reasons
}

// A pattern keeps the first error of a match, for which the library has no place.
type pattern struct {
	ctx      context.Context
	source   string
	compiled *pyre.Pattern
	stopped  *error
}

func (p pattern) String() string { return p.source }

func (p pattern) MatchString(s string) bool {
	if *p.stopped != nil {
		return false
	}
	for _, err := range p.compiled.Matches(p.ctx, []rune(s)) {
		if err != nil {
			*p.stopped = diag.Newf("the schema's pattern %q: %w", p.source, err)
		}
		return err == nil
	}
	return false
}
