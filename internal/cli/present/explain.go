// Package present writes explanations and class hierarchies for people and for other programs.
package present

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/inventory"
	"github.com/purser-dev/purser/pkg/value"
)

// briefWidth is how much of a value is shown on one line. The one that was asked for is always shown whole.
const briefWidth = 60

// Text writes a block for each parameter that has a story, and one line for each that has a single plain layer.
func Text(e *inventory.Explanation, quoting codec.Quoting) []byte {
	var out bytes.Buffer
	writeFinal(&out, e.Parameters[0], quoting)
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	writeLayers(table, e.Parameters[0])
	afterBlock := true
	for _, p := range e.Parameters[1:] {
		switch plain := isPlain(p); {
		case plain && p.Value.Len() > 0: // its keys or items follow
		case plain:
			if afterBlock {
				fmt.Fprintln(table)
			}
			fmt.Fprintf(table, "%s = %s\t%s\n", oneLine(p.Path), brief(p.Value), place(p.Layers[0].Pos))
			afterBlock = false
		default:
			fmt.Fprintf(table, "\n%s = %s\n", oneLine(p.Path), brief(p.Value))
			writeLayers(table, p)
			afterBlock = true
		}
	}
	if e.Truncated {
		fmt.Fprintf(table, "\nOnly the first %d parameters are shown. Ask for a longer path to see others.\n", len(e.Parameters))
	}
	table.Flush()
	return out.Bytes()
}

func isPlain(p inventory.Parameter) bool {
	if len(p.Layers) != 1 {
		return false
	}
	l := p.Layers[0]
	return l.Mark == "" && l.References == nil && l.Written.Kind() == p.Value.Kind() && l.Written.Text() == p.Value.Text() &&
		!codec.LosesSpelling(l.Written)
}

func writeFinal(out *bytes.Buffer, p inventory.Parameter, quoting codec.Quoting) {
	if p.Value.Len() == 0 {
		fmt.Fprintf(out, "%s = %s\n", oneLine(p.Path), scalar(p.Value))
		return
	}
	fmt.Fprintf(out, "%s =\n", oneLine(p.Path))
	for line := range bytes.Lines(codec.AppendYAML(nil, codec.YAMLStyle{Multiline: codec.Literal, Quoting: quoting}, p.Value)) {
		fmt.Fprintf(out, "    %s", line)
	}
	out.WriteByte('\n')
}

func writeLayers(table *tabwriter.Writer, p inventory.Parameter) {
	if len(p.Layers) == 0 {
		fmt.Fprintln(table, "  no file sets it: this is the default")
	}
	for _, l := range p.Layers {
		written := brief(l.Written)
		if codec.LosesSpelling(l.Written) {
			written = l.Written.Spelling()
		}
		fmt.Fprintf(table, "  %s\t%s\t%s\n", place(l.Pos), written, verdict(l, p.Path))
	}
}

func verdict(l inventory.Layer, path string) string {
	text := string(l.Effect)
	switch l.Effect {
	case inventory.Overridden:
		text += " by " + place(l.By)
	case inventory.Dropped:
		text += ": " + place(l.By) + " replaces a mapping around it"
	case inventory.Ignored:
		if l.By.File != "" {
			text += ": " + place(l.By) + " is constant"
		}
	}
	if l.Mark != "" {
		text += fmt.Sprintf(" (as %s%s)", l.Mark, oneLine(path[strings.LastIndexByte(path, '.')+1:]))
	}
	separator := "; reads "
	for _, ref := range l.References {
		text, separator = text+separator+describeReference(ref), ", "
	}
	return text
}

func describeReference(ref inventory.Reference) string {
	text := oneLine(ref.Path)
	switch {
	case ref.Defaulted:
		text += " (not set, so the default applies)"
	case !ref.Found:
		text += " (not set)"
	}
	return text
}

func place(pos diag.Pos) string {
	if pos.File == "" {
		return "(automatic)"
	}
	return oneLine(diag.Pos{File: pos.File, Line: pos.Line}.String())
}

// inFlow is v in YAML's flow style, whole.
func inFlow(v value.Value) string { return string(appendFlow(nil, v, math.MaxInt)) }

// brief is v in YAML's flow style, cut short.
func brief(v value.Value) string {
	text := []rune(string(appendFlow(nil, v, 4*briefWidth)))
	if len(text) > briefWidth {
		return string(text[:briefWidth-3]) + "..."
	}
	return string(text)
}

// appendFlow adds no member once dst has that many bytes.
func appendFlow(dst []byte, v value.Value, enough int) []byte {
	if v.Len() == 0 {
		return append(dst, scalar(v)...)
	}
	opener, closer := "[", "]"
	if v.Kind() == value.Map {
		opener, closer = "{", "}"
	}
	for i := 0; i < v.Len() && len(dst) <= enough; i, opener = i+1, ", " {
		if dst = append(dst, opener...); v.Kind() == value.List {
			dst = appendFlow(dst, v.Items()[i], enough)
		} else {
			dst = appendFlow(append(appendFlow(dst, v.Entries()[i].Key, enough), ": "...), v.Entries()[i].Value, enough)
		}
	}
	return append(dst, closer...)
}

// scalar quotes a string only where it would look like something else.
func scalar(v value.Value) string {
	switch text := v.Text(); {
	case v.IsNull():
		return "null"
	case v.Kind() == value.Bool:
		return strconv.FormatBool(v.Bool())
	case v.Kind() != value.String:
		return pyfmt.Str(v)
	case text == "" || codec.NeedsQuotes(text) || text != strings.TrimSpace(text) || strings.ContainsAny(text[:1], `[{"'`):
		return strconv.Quote(text)
	default:
		return oneLine(text)
	}
}

func oneLine(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}

// JSON writes the parameter that was asked for, with the others under "related".
func JSON(target string, e *inventory.Explanation) ([]byte, error) {
	related := make([]value.Value, len(e.Parameters)-1)
	for i, p := range e.Parameters[1:] {
		related[i] = value.NewMap(parameterFields(p)...)
	}
	fields := append([]value.Entry{textField("target", target)}, parameterFields(e.Parameters[0])...)
	fields = append(fields, value.Field("related", value.NewList(related...)), value.Field("truncated", value.NewBool(e.Truncated)))
	return Data(value.NewMap(fields...), codec.JSONStyle{Indent: 2, KeepOrder: true})
}

// Data writes any value of an inventory as JSON.
func Data(v value.Value, style codec.JSONStyle) ([]byte, error) {
	text, err := codec.AppendJSON(nil, style, portable(v))
	return append(text, '\n'), err
}

func textField(key, text string) value.Entry { return value.Field(key, value.NewString(text)) }

func posFields(pos diag.Pos) []value.Entry {
	if pos.File == "" {
		return nil
	}
	return []value.Entry{textField("file", pos.File), value.Field("line", value.NewInt(int64(pos.Line)))}
}

func parameterFields(p inventory.Parameter) []value.Entry {
	layers := make([]value.Value, len(p.Layers))
	for i, l := range p.Layers {
		references := make([]value.Value, len(l.References))
		for j, ref := range l.References {
			references[j] = value.NewMap(textField("written", ref.Written), textField("path", ref.Path),
				value.Field("found", value.NewBool(ref.Found)), value.Field("defaulted", value.NewBool(ref.Defaulted)))
		}
		fields := append(posFields(l.Pos), value.Field("written", l.Written), textField("prefix", l.Mark), textField("effect", string(l.Effect)))
		if by := posFields(l.By); by != nil {
			fields = append(fields, value.Field("by", value.NewMap(by...)))
		}
		layers[i] = value.NewMap(append(fields, value.Field("references", value.NewList(references...)))...)
	}
	return []value.Entry{textField("path", p.Path), value.Field("value", p.Value), value.Field("layers", value.NewList(layers...))}
}

// portable turns what JSON cannot hold, such as bytes and infinity, into strings.
func portable(v value.Value) value.Value {
	switch v.Kind() {
	case value.List:
		items := make([]value.Value, v.Len())
		for i, item := range v.Items() {
			items[i] = portable(item)
		}
		return value.NewList(items...)
	case value.Map:
		entries := make([]value.Entry, v.Len())
		for i, entry := range v.Entries() {
			entries[i] = value.Field(pyfmt.Str(entry.Key), portable(entry.Value))
		}
		return value.NewMap(entries...)
	case value.Bytes:
		return value.NewString(pyfmt.Str(v))
	case value.Float:
		if math.IsInf(v.Float(), 0) || math.IsNaN(v.Float()) {
			return value.NewString(pyfmt.Str(v))
		}
	}
	return v
}
