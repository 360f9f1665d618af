package jsonnet

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// CheckData refuses what Jsonnet has no value for. The message names the key, starting with name.
func CheckData(v value.Value, name string) error {
	misfit, path := findMisfit(v)
	if path == nil {
		return nil
	}
	slices.Reverse(path)
	key := strings.TrimPrefix(name+strings.Join(path, ""), ".")
	if misfit.Kind() == value.Bytes {
		return diag.Errorf(misfit.Pos(), "%s is a binary value, which Jsonnet cannot hold", key).
			WithHint("remove !!binary to pass the base64 text")
	}
	return diag.Errorf(misfit.Pos(), "%s is %s, and a number in Jsonnet must be finite", key, pyfmt.Float(misfit.Float())).
		WithHint("put it in quotes to pass it as a string")
}

// findMisfit returns the steps to the value in reverse, or nil if all fits.
func findMisfit(v value.Value) (value.Value, []string) {
	if f := v.Float(); math.IsInf(f, 0) || math.IsNaN(f) || v.Kind() == value.Bytes && !utf8.ValidString(v.Text()) {
		return v, []string{}
	}
	for i, item := range v.Items() {
		if misfit, path := findMisfit(item); path != nil {
			return misfit, append(path, "["+strconv.Itoa(i)+"]")
		}
	}
	for _, entry := range v.Entries() {
		if misfit, path := findMisfit(entry.Value); path != nil {
			return misfit, append(path, "."+keyText(entry.Key))
		}
	}
	return value.Value{}, nil
}

// ToJsonnet converts a value for a native's result. Numbers become doubles, and dates strings.
func ToJsonnet(v value.Value) any {
	switch v.Kind() {
	case value.Null:
		return nil
	case value.Bool:
		return v.Bool()
	case value.Int, value.Float:
		return v.Float()
	case value.List:
		items := make([]any, v.Len())
		for i, item := range v.Items() {
			items[i] = ToJsonnet(item)
		}
		return items
	case value.Map:
		fields := make(map[string]any, v.Len())
		for _, entry := range v.Entries() {
			fields[keyText(entry.Key)] = ToJsonnet(entry.Value)
		}
		return fields
	}
	return v.Text()
}

func keyText(key value.Value) string {
	switch key.Kind() {
	case value.Null:
		return "null"
	case value.Bool:
		return strconv.FormatBool(key.Bool())
	case value.Int, value.Float:
		return pyfmt.Str(key)
	}
	return key.Text()
}

func fromJsonnet(result any) value.Value {
	switch v := result.(type) {
	case bool:
		return value.NewBool(v)
	case float64:
		return fromDouble(v)
	case string:
		return value.NewString(v)
	case []any:
		items := make([]value.Value, len(v))
		for i, item := range v {
			items[i] = fromJsonnet(item)
		}
		return value.NewList(items...)
	case map[string]any:
		return fromObject(v)
	}
	return value.Value{}
}

func fromObject(object map[string]any) value.Value {
	type member struct {
		name  string
		value any
	}
	members := make([]member, 0, 16) // on the stack, and a third of the size of an entry to sort
	for name, v := range object {
		members = append(members, member{name, v})
	}
	slices.SortFunc(members, func(a, b member) int { return strings.Compare(a.name, b.name) })
	entries := make([]value.Entry, len(members))
	for i, m := range members {
		entries[i] = value.Field(m.name, fromJsonnet(m.value))
	}
	return value.NewMap(entries...)
}

// fromDouble makes a whole double an integer with its exact digits.
func fromDouble(f float64) value.Value {
	switch {
	case f != math.Floor(f):
		return value.NewFloat(f)
	case math.Abs(f) < 1<<63:
		return value.NewInt(int64(f))
	}
	exact, _ := big.NewFloat(f).Int(nil)
	return value.NewBigInt(exact)
}
