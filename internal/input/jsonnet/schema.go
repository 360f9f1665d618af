package jsonnet

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dlclark/regexp2"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/purser-dev/purser/pkg/diag"
)

const (
	schemaURL    = "purser:///schema"
	patternLimit = 2 * time.Second
)

// validate is the native jsonschema_validate.
func validate(instanceText, schemaText string) (any, error) {
	instance, err := jsonschema.UnmarshalJSON(strings.NewReader(instanceText))
	if err != nil {
		return nil, notJSON("jsonschema", err.Error())
	}
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(schemaText))
	if err != nil {
		return nil, notJSON("jsonschema", err.Error())
	}
	var timedOut error
	schema, err := compileSchema(document, &timedOut)
	if err != nil {
		return nil, diag.Errorf(diag.Pos{}, "the JSON Schema is not valid").WithDetail(strings.ReplaceAll(err.Error(), schemaURL, ""))
	}
	failure, failed := errors.AsType[*jsonschema.ValidationError](schema.Validate(instance))
	var reasons []string
	if failed {
		reasons = leafReasons(failure)
		// The library walks Go maps, and a reason may end up in the output.
		slices.Sort(reasons)
	}
	return map[string]any{"valid": !failed, "reason": strings.Join(reasons, "\n")}, timedOut
}

func compileSchema(document any, timedOut *error) (*jsonschema.Schema, error) {
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.AssertFormat()
	// No loader: a $ref to a file would be a read that the host does not see.
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	// Schemas written for Python use look-ahead, which package regexp lacks.
	compiler.UseRegexpEngine(func(source string) (jsonschema.Regexp, error) {
		// The default dialect is the nearer to Python's, in $ and \w; only the other reads (?P<name>) and \_.
		compiled, err := regexp2.Compile(source, regexp2.None)
		if err != nil {
			compiled, err = regexp2.Compile(source, regexp2.RE2)
		}
		if err != nil {
			return nil, err
		}
		compiled.MatchTimeout = patternLimit
		return pattern{compiled, timedOut}, nil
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

type pattern struct {
	*regexp2.Regexp
	timedOut *error
}

func (p pattern) MatchString(s string) bool {
	if *p.timedOut != nil {
		return false
	}
	matched, err := p.Regexp.MatchString(s)
	if err != nil {
		*p.timedOut = fmt.Errorf("the schema's pattern %q takes more than %v to match", p, patternLimit)
	}
	return matched
}
