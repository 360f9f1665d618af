package merge

import (
	"encoding/json"
	"math"
	"strings"

	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/value"
)

// compactJSON prints a list or mapping as reclass-rs does: keys sorted, and no spaces.
func compactJSON(container value.Value) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(forJSON(container)) // forJSON leaves nothing that could fail
	return strings.TrimSuffix(text.String(), "\n")
}

func forJSON(v value.Value) any {
	switch v.Kind() {
	case value.Null:
		return nil
	case value.Bool:
		return v.Bool()
	case value.Int, value.Float:
		if f := v.Float(); v.Kind() == value.Int || !math.IsInf(f, 0) && !math.IsNaN(f) {
			return json.Number(pyfmt.Str(v))
		}
	case value.List:
		items := make([]any, v.Len())
		for i, item := range v.Items() {
			items[i] = forJSON(item)
		}
		return items
	case value.Map:
		members := make(map[string]any, v.Len())
		for _, entry := range v.Entries() {
			members[pyfmt.Str(entry.Key)] = forJSON(entry.Value)
		}
		return members
	}
	return pyfmt.Str(v)
}
