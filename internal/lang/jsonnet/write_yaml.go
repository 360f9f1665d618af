package jsonnet

import (
	"strconv"
	"strings"
)

// A yamlWriter writes for std.manifestYamlDoc.
type yamlWriter struct {
	walk
	indentArrays, quoteKeys func() bool // C++ reads an option only where it matters
	out                     []byte
}

func (y *yamlWriter) newLine(margin int) {
	y.out = append(y.out, '\n')
	for range margin {
		y.out = append(y.out, ' ', ' ')
	}
	y.out = y.withRoom(y.out)
}

// value writes v from the current column. Its further lines start at the margin, which counts pairs of spaces.
func (y *yamlWriter) value(v val, margin int) {
	switch v := v.(type) {
	case *text:
		y.text(v.String(), margin)
	case *array:
		y.array(v, margin)
	case *object:
		y.object(v, margin)
	default:
		y.out = appendScalar(y.out, v, y.Mode == Go)
	}
}

func (y *yamlWriter) text(s string, margin int) {
	lines, isBlock := strings.CutSuffix(s, "\n")
	if !isBlock {
		y.out = appendQuoted(y.out, s, false)
		return
	}
	y.out = append(y.out, '|')
	for line := range strings.SplitSeq(lines, "\n") {
		y.newLine(margin + 1)
		y.out = append(y.out, line...)
	}
}

func (y *yamlWriter) array(a *array, margin int) {
	if len(a.items) == 0 {
		y.out = append(y.out, "[]"...)
	}
	for i := range a.items {
		if i > 0 {
			y.newLine(margin)
		}
		y.out = append(y.out, '-')
		switch item := y.intoItem(a, i); filledKind(item) {
		case arrayKind:
			y.below(item, margin+1)
		case objectKind:
			y.beside(item, margin+1)
		default:
			y.beside(item, margin)
		}
		y.up()
	}
}

func (y *yamlWriter) object(o *object, margin int) {
	if len(o.visible()) == 0 {
		y.out = append(y.out, "{}"...)
	}
	for i, r := range o.visible() {
		if i > 0 {
			y.newLine(margin)
		}
		if name := o.member(r).name; y.quoteKeys() || !isBareKey(name, y.Mode) {
			y.out = append(appendQuoted(y.out, name, false), ':')
		} else {
			y.out = append(append(y.out, name...), ':')
		}
		switch v := y.intoField(o, r); {
		case filledKind(v) == 0:
			y.beside(v, margin)
		case filledKind(v) == arrayKind && !y.indentArrays():
			y.below(v, margin)
		default:
			y.below(v, margin+1)
		}
		y.up()
	}
}

func (y *yamlWriter) beside(v val, margin int) {
	y.out = append(y.out, ' ')
	y.value(v, margin)
}

func (y *yamlWriter) below(v val, margin int) {
	y.newLine(margin)
	y.value(v, margin)
}

// filledKind returns the kind of an array or object that is not empty, and otherwise zero.
func filledKind(v val) kind {
	if a, ok := v.(*array); ok && len(a.items) > 0 {
		return arrayKind
	}
	if o, ok := v.(*object); ok && len(o.visible()) > 0 {
		return objectKind
	}
	return 0
}

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

func hasOnly(s, set string) bool { return strings.Trim(s, set) == "" }

func isBareKey(key string, mode Mode) bool {
	switch strings.ToLower(key) {
	case "", "true", "false", "yes", "no", "on", "off", "y", "n", "null", ".nan", ".inf", "-.inf", "-", "---":
		return false
	}
	if isDate := hasOnly(key, digits+"-") && strings.Count(key, "-") == 2; isDate || !hasOnly(key, letters+digits+"_-/.") {
		return false
	}
	if mode == Go {
		return !isNumberToGo(key)
	}
	return !isNumberToCPP(key)
}

func isNumberToGo(key string) bool {
	if bits, ok := strings.CutPrefix(strings.TrimPrefix(key, "-"), "0b"); ok && bits != "" && hasOnly(bits, "01_") {
		return true
	}
	for i := range len(key) - 2 {
		if key[i:i+2] == "0x" && hasOnly(key[i+2:i+3], digits+"abcdefABCDEF_") {
			return true
		}
	}
	_, err := strconv.ParseFloat(key, 64)
	return err == nil
}

func isNumberToCPP(key string) bool {
	lower, dashes := strings.ToLower(key), strings.Count(key, "-")
	starts := func(prefix string) bool {
		return len(key) > 2 && strings.HasPrefix(strings.TrimPrefix(key, "-"), prefix)
	}
	return hasOnly(lower, digits+"_-") && dashes < 2 ||
		hasOnly(lower, digits+"b_-") && starts("0b") ||
		hasOnly(lower, digits+"abcdefx_-") && dashes < 2 && starts("0x") ||
		hasOnly(lower, digits+"e._-") && dashes < 3 && strings.Count(key, ".") == 1 && strings.Count(lower, "e") < 2
}
