package jsonnet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/google/go-jsonnet"
	"github.com/google/go-jsonnet/ast"

	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
)

const listedFields = 10

// describe words the VM's error, and may narrow the range at which it is shown.
func (e *Engine) describe(r *run, failure jsonnet.RuntimeError, at *ast.LocationRange) *diag.Diagnostic {
	message, detail, _ := strings.Cut(strings.TrimSpace(failure.Msg), "\n")
	d := &diag.Diagnostic{Message: message, Detail: detail}
	if raisedByUser(*at) && !strings.HasPrefix(message, "max stack frames") {
		d.Message = cmp.Or(message, "error raised without a message")
		return d
	}
	d.Message = strings.TrimSuffix(lowerFirst(message), ".")
	subject := message[strings.LastIndex(message, " ")+1:]
	switch {
	case strings.HasPrefix(message, "Field does not exist: "):
		name := strings.TrimPrefix(message, "Field does not exist: ")
		d.Message = fmt.Sprintf("the object has no field %q", name)
		d.Hint = fieldHint(name, e.run(r.Program, rewrites{tune: true, probe: *at}, false).fields)
		pointAtField(at, name)
	case strings.HasPrefix(message, "Value non indexable: "):
		kind := strings.ToLower(strings.TrimPrefix(subject, "*jsonnet.value"))
		d.Message = "a value of type " + kind + " has no fields or items"
		if kind == "null" {
			d.Hint = "a YAML key with nothing after it is null"
		}
	case strings.HasPrefix(message, "Undefined external variable: "):
		d.Hint = "compile sets only target, and eval sets those of --vars; read other values from the inventory"
	case strings.HasPrefix(message, "max stack frames"):
		d.Message = fmt.Sprintf("calls or values are nested more than %d deep", maxFrames)
		d.Hint = "look for a function that never stops calling itself, or a value defined by itself"
	case strings.HasPrefix(message, "couldn't manifest function"):
		d.Message, d.Hint = "a function cannot be written out", "call it, or hide its field with ::"
	case strings.HasPrefix(message, "Missing argument: ") && !at.IsSet() && outputPath(failure.StackTrace) == "":
		d.Hint = "a top-level function is called without arguments, so give " + subject + " a default"
	case message == "Unexpected type null, expected function":
		d.Hint = "std.native gives null for a name that it does not know"
	}
	return d
}

// raisedByUser reports whether the message is the user's own, which is shown as it is.
func raisedByUser(at ast.LocationRange) bool {
	line := sourceLine(at, at.Begin.Line)
	if !at.IsSet() || at.Begin.Column > len(line) {
		return false
	}
	rest := line[at.Begin.Column-1:]
	word := rest[:len(rest)-len(strings.TrimLeftFunc(rest, inIdentifier))]
	return word == "error" || word == "assert"
}

func inIdentifier(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// pointAtField moves the start of a.b.c to c.
func pointAtField(at *ast.LocationRange, name string) {
	line := sourceLine(*at, at.End.Line)
	if end := at.End.Column - 1; end >= 0 && end <= len(line) && strings.HasSuffix(line[:end], "."+name) {
		at.Begin = ast.Location{Line: at.End.Line, Column: at.End.Column - len(name)}
	}
}

func fieldHint(name string, fields []string) string {
	if hint := suggest.Hint(name, fields); hint != "" || fields == nil {
		return hint
	}
	switch {
	case len(fields) == 0:
		return "the object is empty"
	case len(fields) > listedFields:
		return fmt.Sprintf("it has %s and %d more", strings.Join(fields[:listedFields], ", "), len(fields)-listedFields)
	}
	return "it has " + strings.Join(fields, ", ")
}

// insertProbe makes the index expression at a range hand its object's fields to noteFields when the key is not among them.
func insertProbe(place *ast.Node, at ast.LocationRange) {
	eachChild(*place, func(child *ast.Node) { insertProbe(child, at) })
	n, ok := (*place).(*ast.Index)
	if !ok || n.LocRange.Begin != at.Begin || n.LocRange.End != at.End {
		return
	}
	object, key := variable("$object"), variable("$key")
	missing := binary(hasType(object, "object"), ast.BopAnd, equal(call(link(stockLink, "objectHasAll"), object, key), boolean(false)))
	report := call(link(nativeLink, "$fields"), call(link(stockLink, "objectFieldsAll"), object))
	*place = call(function(params("$object", "$key"), when(missing, report, index(object, key))), n.Target, n.Index)
}

func (r *run) noteFields(names any) error {
	r.fields = []string{}
	for _, name := range names.([]any) {
		r.fields = append(r.fields, name.(string))
	}
	return errors.New("the probe has its answer")
}

// syntaxError converts an error of the parser, whose type is not exported.
func syntaxError(err error, name string) error {
	static, ok := err.(interface{ Loc() ast.LocationRange })
	if !ok {
		return diag.Errorf(diag.Pos{File: name}, "%w", err)
	}
	at := static.Loc()
	message := strings.TrimSpace(strings.TrimPrefix(err.Error(), at.String()))
	d := diag.Errorf(position(at, name), "%s", strings.TrimSuffix(lowerFirst(message), "."))
	if unknown, ok := strings.CutPrefix(message, "Unknown variable: "); ok && at.File != nil {
		words := strings.FieldsFunc(strings.Join(at.File.Lines, ""), func(r rune) bool { return !inIdentifier(r) })
		d.Hint = cmp.Or(suggest.Hint(unknown, slices.Concat(words, []string{"true", "false", "null", "self", "std"})),
			"define it with local, or put it in quotes if it is text")
	}
	if strings.HasPrefix(sourceLine(at, at.Begin.Line), "<<<<<<< ") {
		d.Message = "the file has an unresolved merge conflict"
	}
	return d
}
