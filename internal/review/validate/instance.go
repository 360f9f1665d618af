package validate

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A valueRange says what a value may turn out to be when it is deployed.
type valueRange uint8

const (
	itself valueRange = iota
	anyString
	anyScalar
	anything
)

// An instance is a value to check, and how to read it.
type instance struct {
	root    value.Value
	name    string // what messages call the root
	tags    tagFinder
	rangeOf func(value.Value) valueRange // may be nil

	asKubectl bool // a string without quotes is what kubectl makes of it
	dropNulls bool // a null field is an absent one
}

type tagFinder func(text string) []session.Tag

// named returns text without the payloads and generator arguments of its tags.
func (find tagFinder) named(text string) string {
	if find == nil {
		return text
	}
	return session.Named(text, find(text))
}

func (find tagFinder) isTag(text string) bool {
	tags := find(text)
	return len(tags) == 1 && tags[0].End-tags[0].Start == len(text)
}

// check returns the faults of the instance, in the order of their paths.
func (in instance) check(s schema) []fault {
	failure, failed := errors.AsType[*jsonschema.ValidationError](s.Validate(in.plain(in.root)))
	if !failed {
		return nil
	}
	return in.faults(failure, s.from)
}

func (in instance) typed(v value.Value) value.Value {
	if in.asKubectl && v.Kind() == value.String && v.Style() == value.Bare {
		return codec.AsKubectlReads(v.Text())
	}
	return v
}

// plain returns v in the library's types.
func (in instance) plain(v value.Value) any {
	switch v = in.typed(v); v.Kind() {
	case value.Null:
		return nil
	case value.Bool:
		return v.Bool()
	case value.Int:
		return json.Number(v.Digits())
	case value.Float:
		text := strconv.FormatFloat(v.Float(), 'g', -1, 64)
		if math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0) {
			return text // JSON has no such number
		}
		return json.Number(text)
	case value.Bytes:
		return base64.StdEncoding.EncodeToString([]byte(v.Text()))
	case value.List:
		items := make([]any, v.Len())
		for i, item := range v.Items() {
			items[i] = in.plain(item)
		}
		return items
	case value.Map:
		fields := make(map[string]any, v.Len())
		for _, entry := range v.Entries() {
			if !in.dropNulls || !entry.Value.IsNull() {
				fields[keyText(entry.Key)] = in.plain(entry.Value)
			}
		}
		return fields
	}
	return v.Text()
}

func keyText(key value.Value) string {
	if key.Kind() >= value.String {
		return key.Text()
	}
	text, _ := key.MarshalJSON() // only NaN and the infinities fail, and they name no field
	return string(text)
}

// A place is a value in an instance.
type place struct {
	value.Value
	key   value.Value // null for the root and for an item
	path  []string
	shown string // such as spec.ports[0].name; empty for the root
}

// written returns the position of a scalar, and that of the key of a list or mapping, which classes may have merged.
func (p place) written() diag.Pos {
	if p.Kind() >= value.List {
		return cmp.Or(p.key.Pos(), p.Pos())
	}
	return cmp.Or(p.Pos(), p.key.Pos())
}

var plainKey = once.Regexp(`^[\pL\pN_$-]+$`)

// at follows a path. The value is null if the path leads nowhere.
func (in instance) at(path ...string) place {
	p := place{Value: in.root, path: path}
	for _, step := range path {
		if index, err := strconv.Atoi(step); err == nil && index >= 0 && index < len(p.Items()) {
			p.Value, p.key, p.shown = p.Items()[index], value.Value{}, p.shown+"["+step+"]"
			continue
		}
		var found value.Entry
		if i := slices.IndexFunc(p.Entries(), func(e value.Entry) bool { return keyText(e.Key) == step }); i >= 0 {
			found = p.Entries()[i]
		}
		if p.Value, p.key = found.Value, found.Key; plainKey().MatchString(step) {
			p.shown = strings.TrimPrefix(p.shown+"."+step, ".")
		} else {
			p.shown += "[" + strconv.Quote(in.tags.named(step)) + "]"
		}
	}
	return p
}

func (in instance) member(of place, name string) place {
	return in.at(append(slices.Clip(of.path), name)...)
}

func (in instance) call(p place) string { return cmp.Or(p.shown, in.name) }

func (in instance) mayBe(v value.Value) valueRange {
	switch {
	case v.Kind() != value.String:
		return itself
	case in.rangeOf != nil && in.rangeOf(v) != itself:
		return in.rangeOf(v)
	case in.tags != nil && len(in.tags(v.Text())) > 0:
		return anyString
	}
	return itself
}

// isOpen reports whether v is or holds a value that is not known yet.
func (in instance) isOpen(v value.Value) bool {
	return in.mayBe(v) != itself || slices.ContainsFunc(v.Items(), in.isOpen) ||
		slices.ContainsFunc(v.Entries(), func(e value.Entry) bool { return in.isOpen(e.Value) })
}
