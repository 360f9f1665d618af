package jsonnet

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/lang/jsonnet/percent"
)

// format is the % of strings.
func (e *evaluation) format(at mark, format *text, values val) val {
	parsed, err := percent.Parse(format.String())
	if err != nil {
		panic(&failure{at, err})
	}
	if parsed.Starred {
		return e.call(at, e.defined("format"), format, values)
	}
	return e.fill(at, parsed, values)
}

func (e *evaluation) fill(at mark, format *percent.Format, values val) val {
	items := []val{values}
	if a, ok := values.(*array); ok {
		items = a.items
	}
	fields, byName := values.(*object)
	out, used := textBuilder{evaluation: e, at: at, tail: make([]byte, 0, 128)}, 0
	for i := range format.Directives {
		d := &format.Directives[i]
		checkTextSize(at, len(out.tail)+max(d.Width, d.Precision))
		out.tail = append(out.tail, d.Before...)
		switch {
		case d.Verb == '%':
			out.tail = appendPadded(out.tail, d, "%")
		case byName:
			e.insert(&out, d, e.namedValue(at, d, fields), used)
		case used == len(items):
			panic(failf(at, "not enough values to format: %d, expected more than %d", len(items), used))
		default:
			e.insert(&out, d, e.force(at, &items[used]), used)
			used++
		}
	}
	if !byName && used < len(items) {
		panic(failf(at, "too many values to format: %d, expected %d", len(items), used))
	}
	out.tail = append(out.tail, format.End...)
	return out.text()
}

func (e *evaluation) insert(out *textBuilder, d *percent.Directive, v val, place int) {
	if t, ok := v.(*text); ok && d.Verb == 's' && d.Width == 0 {
		out.add(t)
	} else {
		out.tail = appendPadded(out.tail, d, e.render(out.at, d, v, place))
	}
}

func (e *evaluation) namedValue(at mark, d *percent.Directive, fields *object) val {
	if !d.HasKey {
		panic(failf(at, "mapping keys required").withHint("with an object, write %(name)s; to format the object itself, put it in [ ]"))
	}
	r, found := fields.find(d.Key)
	if !found {
		panic(noSuchField(at, d.Key, fields.names(fields.all())))
	}
	return e.field(at, fields, r)
}

func (e *evaluation) render(at mark, d *percent.Directive, v val, place int) string {
	n, isNumber := v.(*number)
	switch t, isText := v.(*text); {
	case d.Verb == 's':
		return e.toText(at, v).String()
	case d.Verb == 'c' && isNumber:
		return e.character(at, n.is)
	case d.Verb == 'c' && isText && t.length() == 1:
		return t.String()
	case d.Verb == 'c':
		panic(failf(at, "%%c takes a number or a string of one character"))
	case !isNumber:
		where := d.Key
		if !d.HasKey {
			where = strconv.Itoa(place)
		}
		panic(failf(at, "format required number at %s, got %s", where, v.kind()))
	}
	piece, err := d.Number(n.is)
	if err != nil {
		panic(&failure{at, err})
	}
	return piece
}

func appendPadded(out []byte, d *percent.Directive, piece string) []byte {
	if d.Width == 0 {
		return append(out, piece...)
	}
	spaces := strings.Repeat(" ", max(0, d.Width-utf8.RuneCountInString(piece)))
	if d.Left {
		return append(append(out, piece...), spaces...)
	}
	return append(append(out, spaces...), piece...)
}
