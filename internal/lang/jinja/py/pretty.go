package py

import (
	"strings"
	"unicode/utf8"
)

const prettyWidth = 80

// Pretty is Python's pprint.pformat().
func Pretty(v Value) string {
	p := &prettyPrinter{}
	p.format(v, 0, 0)
	return p.String()
}

type prettyPrinter struct {
	Builder
	walk Walk
}

func width(s string) int { return utf8.RuneCountInString(s) }

// format writes v at a column, leaving room for the brackets that will follow it.
func (p *prettyPrinter) format(v Value, column, room int) {
	flat := printer{sortKeys: true}
	flat.value(v)
	p.walk.Enter(1)
	defer p.walk.Leave()
	if width(flat.String()) <= prettyWidth-column-room {
		p.Add(flat.String())
		return
	}
	switch v := v.(type) {
	case *List:
		p.items("[", v.Items(), "]", column, room)
	case *Tuple:
		if v.Fields != nil {
			p.Add(flat.String())
			return
		}
		p.items("(", v.Items, tupleEnd(v), column, room)
	case *Dict:
		p.items("{", flat.pairs(v), "}", column, room)
	case Str:
		p.text(string(v), column, room)
	case Bytes:
		panic(Errorf("pprint of long bytes is not supported"))
	default:
		p.Add(flat.String())
	}
}

func (p *prettyPrinter) items(start string, items []Value, end string, column, room int) {
	p.Add(start)
	for i, item := range items {
		if i > 0 {
			p.Add(",\n", Repeat(" ", column+1))
		}
		itemColumn, itemRoom := column+1, 1
		if i == len(items)-1 {
			itemRoom = room + len(end)
		}
		if start == "{" {
			pair := item.(*Tuple).Items
			key := Repr(pair[0]) + ": "
			p.Add(key)
			item, itemColumn = pair[1], itemColumn+width(key)
		}
		p.format(item, itemColumn, itemRoom)
	}
	p.Add(end)
}

// text splits a long string after its line breaks and, where needed, after white space.
func (p *prettyPrinter) text(s string, column, room int) {
	outermost := p.walk.depth == 1
	if outermost {
		column, room = column+1, room+1
	}
	var chunks []string
	lines := SplitLines(s, true)
	for i, line := range lines {
		current := ""
		for line != "" {
			rest := strings.TrimLeftFunc(strings.TrimLeftFunc(line, isNotSpace), IsSpace)
			word, limit := line[:len(line)-len(rest)], prettyWidth-column
			if line = rest; rest == "" && i == len(lines)-1 {
				limit -= room
			}
			if current != "" && width(Repr(Str(current+word))) > limit {
				chunks, current = append(chunks, Repr(Str(current))), ""
			}
			current += word
		}
		chunks = append(chunks, Repr(Str(current)))
	}
	switch joined := Join(chunks, "\n"+Repeat(" ", column)); {
	case s == "":
		p.Add("''")
	case outermost && len(chunks) > 1:
		p.Add("(", joined, ")")
	default:
		p.Add(joined)
	}
}
