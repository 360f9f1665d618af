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
	out, used := make([]byte, 0, 128), 0
	for i := range format.Directives {
		d := &format.Directives[i]
		checkTextSize(at, len(out)+max(d.Width, d.Precision))
		piece := "%"
		switch {
		case d.Verb == '%':
		case byName:
			piece = e.render(at, d, e.namedValue(at, d, fields), used)
		case used == len(items):
			panic(failf(at, "not enough values to format: %d, expected more than %d", len(items), used))
		default:
			piece = e.render(at, d, e.force(at, &items[used]), used)
			used++
		}
		out = appendPadded(append(out, d.Before...), d, piece)
	}
	if !byName && used < len(items) {
		panic(failf(at, "too many values to format: %d, expected %d", len(items), used))
	}
	checkTextSize(at, len(out))
	return &text{flat: string(append(out, format.End...)), from: at}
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
