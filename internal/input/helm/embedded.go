package helm

import (
	"context"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/input/tool"
	"github.com/purser-dev/purser/pkg/value"
)

// quoteEmbedded puts quotes on the tags that toYaml left bare in a file that a field holds, where a value such as 6379
// would become a number. A render with digits in their place tells them from tags that the chart prints bare on purpose.
func (c *chart) quoteEmbedded(ctx context.Context, manifests []manifest) []manifest {
	standIns := c.slotsWith((*slot).isStandIn)
	if len(standIns) == 0 || c.host.Settings().Quoting != codec.Safe {
		return manifests
	}
	var withDigits map[string]bool
	quote := func(line string) string {
		for _, s := range standIns {
			start, bare := s.cutBare(line)
			if bare && withDigits == nil {
				withDigits = c.linesWithDigits(ctx, standIns)
			}
			if bare && withDigits[start+`"`+s.digits()+`"`] {
				return start + `"` + codec.EscapeString(line[len(start):]) + `"`
			}
		}
		return line
	}
	for i, m := range manifests {
		manifests[i].documents = mapLines(m.documents, quote)
	}
	return manifests
}

// cutBare returns the start of a line of YAML whose whole value is the slot's tag.
func (s *slot) cutBare(line string) (start string, bare bool) {
	tag := s.Text
	if s.held {
		tag = s.written
	}
	start, found := strings.CutSuffix(line, tag)
	return start, found && (strings.HasSuffix(start, ": ") || strings.HasSuffix(start, "- "))
}

// linesWithDigits is empty if the chart refuses digits.
func (c *chart) linesWithDigits(ctx context.Context, slots []*slot) map[string]bool {
	lines := map[string]bool{}
	rendered, _ := c.run(ctx, except(slots, (*slot).digits), "")
	manifests, _ := c.parse(rendered)
	for _, m := range manifests {
		mapLines(m.documents, func(line string) string {
			lines[line] = true
			return line
		})
	}
	return lines
}

// mapLines edits each line of each string, in a Secret also behind base64.
func mapLines(documents []value.Value, edit func(line string) string) []value.Value {
	documents = slices.Clone(documents)
	for i, document := range documents {
		documents[i], _ = tool.MapStrings(document, func(v value.Value) (value.Value, error) { // edit leaves a key alone
			text, encoded := codec.DecodeSecretEntry(v)
			if encoded = encoded && codec.IsSecret(document); !encoded {
				text = v.Text()
			}
			lines := strings.Split(text, "\n")
			for j := range lines {
				lines[j] = edit(lines[j])
			}
			switch edited := strings.Join(lines, "\n"); {
			case edited == text:
				return v, nil
			case encoded:
				return value.NewString(base64.StdEncoding.EncodeToString([]byte(edited))), nil
			default:
				return value.NewString(edited), nil
			}
		})
	}
	return documents
}
