package migrate

import (
	"strings"

	"github.com/purser-dev/purser/internal/inventory/omegaconf/expr"
	"github.com/purser-dev/purser/pkg/value"
)

// notInKey are the characters that a key of reclass may hold, and one in omegaconf's paths may not.
const notInKey = ".\\()[]'\" \t"

// A key is one of a reference that is being rewritten.
type key struct {
	text            string
	literal, groups int  // how many characters and inner references it has
	odd             bool // one of those characters is notInKey
}

// rewritePath gives a group omegaconf's delimiters. A key that a path cannot hold comes from an inner
// interpolation, in brackets. A call of access would be shorter, but a later class could not merge onto it.
func (r *rewriter) rewritePath(line int, group string) string {
	open := [][]key{} // the keys so far of each group that has not ended
	var lost, doubtful bool
	var whole string
	for i := 0; i < len(group); i++ {
		if group[i] == '$' { // in a group, it starts another
			open, i = append(open, []key{{}}), i+1
			continue
		}
		keys := open[len(open)-1]
		switch last := &keys[len(keys)-1]; group[i] {
		case ':':
			open[len(open)-1] = append(keys, key{})
		case '}':
			var complete bool
			whole, complete = joinKeys(keys)
			lost, doubtful = lost || !complete && len(keys) > 1, doubtful || !complete
			if open = open[:len(open)-1]; len(open) > 0 {
				outer := &open[len(open)-1][len(open[len(open)-1])-1]
				outer.text, outer.groups = outer.text+whole, outer.groups+1
			}
		default:
			n := strings.IndexAny(group[i:], "$:}")
			last.text, last.literal, last.odd = last.text+group[i:i+n], last.literal+n, last.odd || strings.ContainsAny(group[i:i+n], notInKey)
			i += n - 1
		}
	}
	const why, hint = "a path cannot hold one of its keys", "write ${access:KEY,'KEY'}, which takes each key whole"
	if lost {
		r.warn(line, group, why, hint)
	} else if doubtful {
		r.doubts = append(r.doubts, r.warning(line, group, why, hint))
	}
	return whole
}

// joinKeys reports whether the path leads where the keys did. It leaves a lone key alone, since ${a.b} may be migrated already.
func joinKeys(keys []key) (group string, complete bool) {
	var b strings.Builder
	complete = true
	for i, k := range keys {
		if k.odd && k.groups == 0 && len(keys) > 1 && survivesDecode(k.text) {
			b.WriteString("[${oc.decode:" + k.text + "}]")
			continue
		}
		if i > 0 {
			b.WriteByte('.')
		}
		b.WriteString(k.text)
		complete = complete && !k.odd && (k.groups == 0 || k.groups == 1 && k.literal == 0)
	}
	return expr.Open + b.String() + "}", complete
}

// survivesDecode reports whether text is one bare argument that stays the same string.
func survivesDecode(text string) bool {
	call, err := expr.Parse("${oc.decode:" + text + "}")
	return err == nil && survivesEscape(text) && call.Args[0].Value.Kind() == value.String && !strings.ContainsAny(text, `\[]`)
}
