package helm

import (
	"bytes"
	"context"
	"crypto/sha512"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/input/tool"
	"github.com/purser-dev/purser/pkg/value"
)

// A sheet is one argument of --values. A file without tags is left to helm, and has no tree.
type sheet struct {
	tree     value.Value
	path     string // as the step names it
	argument string
}

// A slot is a tag in the values, wherever it stands.
type slot struct {
	input.Ref
	written  string
	marker   string // stands for the value, and is harmless wherever a chart puts it
	typed    bool   // it replaces a number or boolean of the chart's defaults
	held     bool   // the chart cannot be given the value or tag, and gets the marker
	unmarked bool   // the chart refuses the marker
}

// letters returns text of that length that follows from the slot's tag and value.
func (s *slot) letters(alphabet string, length int) string {
	sum := sha512.Sum512([]byte(s.written + "\x00" + s.Text))
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[int(sum[i%len(sum)])%len(alphabet)]
	}
	return string(text)
}

// open reads what the chart at dir will be given, and resolves the tags in it.
func (r release) open(ctx context.Context, dir string) (*chart, error) {
	c := &chart{release: r, source: dir, dir: r.host.Locate(dir), tags: map[string][]input.Ref{}}
	c.sheets = slices.Clone(r.sheets)
	c.declareReads(dir)
	for i, s := range c.sheets {
		if s.path != "" {
			c.sheets[i].tree = c.readValues(s.path, mayHoldTag)
		}
	}
	defaultsFile := filepath.Join(dir, "values.yaml")
	if own := c.readValues(defaultsFile, mayHoldTag); !own.IsNull() {
		c.sheets = slices.Insert(c.sheets, 0, sheet{tree: withTags(own, c.overrides()), path: defaultsFile})
	}
	for i, s := range c.sheets {
		found, err := c.resolve(ctx, s.tree)
		if err != nil {
			return nil, err
		}
		if !found && s.path != "" {
			c.sheets[i].tree = value.Value{}
		}
	}
	c.sheets = slices.DeleteFunc(c.sheets, func(s sheet) bool { return s.tree.IsNull() && s.argument == "" })
	if len(c.slots) > 0 {
		defaults := c.readValues(defaultsFile, always)
		for _, s := range c.sheets {
			c.markTyped(s.tree, defaults)
		}
	}
	return c, nil
}

func mayHoldTag(data []byte) bool {
	return bytes.Contains(data, []byte("?{")) || bytes.Contains(data, []byte("?<"))
}

func always([]byte) bool { return true }

// readValues returns a file's values as helm reads them, if they are wanted. What is wrong with it is for helm to say.
func (c *chart) readValues(path string, wanted func([]byte) bool) value.Value {
	data, err := c.host.ReadFile(path)
	if err != nil || !wanted(data) {
		return value.Value{}
	}
	tree, err := codec.ReadYAML(data, codec.ReadOptions{File: c.host.Display(path), Dialect: codec.Kubectl})
	if err == nil {
		tree, _ = tool.MapStrings(tree, func(v value.Value) (value.Value, error) {
			if v.Style() == value.Bare {
				return codec.AsKubectlReads(v.Text()).WithPosOf(v), nil
			}
			return v, nil
		})
	}
	return tree
}

func (c *chart) overrides() (trees []value.Value) {
	for _, s := range c.sheets {
		if s.tree.IsNull() {
			s.tree = c.readValues(s.path, always)
		}
		trees = append(trees, s.tree)
	}
	return trees
}

// withTags returns the part of a chart's defaults that may hold tags, and that nothing overrides.
func withTags(defaults value.Value, overrides []value.Value) value.Value {
	var kept []value.Entry
	for _, e := range defaults.Entries() {
		var below []value.Value
		for _, override := range overrides {
			if v, set := override.Lookup(e.Key.Text()); set {
				below = append(below, v)
			}
		}
		if e.Value.Kind() == value.Map && !slices.ContainsFunc(below, func(v value.Value) bool { return v.Kind() != value.Map }) {
			e.Value, below = withTags(e.Value, below), nil
		}
		if below == nil && mayHoldTag(tool.QuotedYAML(e.Value)) {
			kept = append(kept, e)
		}
	}
	return value.NewMap(kept...)
}

// resolve gives each tag of tree a slot, and reports whether there is any.
func (c *chart) resolve(ctx context.Context, tree value.Value) (found bool, err error) {
	scope := input.EveryTag
	if c.host.Settings().Quoting == codec.Kapitan {
		scope = input.EnvRefs // Kapitan's charts compute on the tags
	}
	_, err = tool.MapStrings(tree, func(v value.Value) (value.Value, error) {
		refs, err := c.host.Resolve(ctx, v, scope)
		for _, ref := range refs {
			if written := v.Text()[ref.Start:ref.End]; c.slotOf(written) == nil {
				s := &slot{Ref: ref, written: written}
				s.marker = "zq" + s.letters("bcdfghjkmpqrstvwxz", 10)
				c.slots = append(c.slots, s)
			}
			c.tags[v.Text()], found = refs, true
		}
		return v, err
	})
	return found, err
}

func (c *chart) slotOf(written string) *slot {
	if i := slices.IndexFunc(c.slots, func(s *slot) bool { return s.written == written }); i >= 0 {
		return c.slots[i]
	}
	return nil
}

func (c *chart) markTyped(given, defaults value.Value) {
	if s := c.slotOf(given.Text()); s != nil && defaults.Kind() >= value.Bool && defaults.Kind() <= value.Float {
		s.typed = true
	}
	for _, e := range given.Entries() {
		c.markTyped(e.Value, defaults.Get(e.Key.Text()))
	}
}

// filled returns tree with text in place of each tag.
func (c *chart) filled(tree value.Value, text func(*slot) string) (value.Value, error) {
	if len(c.slots) == 0 {
		return tree, nil
	}
	return tool.MapStrings(tree, func(v value.Value) (value.Value, error) {
		filled := tool.Fill(v.Text(), c.tags[v.Text()], func(written string, _ input.Ref) string { return text(c.slotOf(written)) })
		if c.reach == everywhere {
			filled = rewriteCalls(filled)
		}
		return value.NewString(filled), nil
	})
}

// slotsWith returns the slots that pass a test.
func (c *chart) slotsWith(test func(*slot) bool) []*slot {
	return slices.DeleteFunc(slices.Clone(c.slots), func(s *slot) bool { return !test(s) })
}

// replacer returns what replaces one text of each slot by another.
func replacer(slots []*slot, from, to func(*slot) string) *strings.Replacer {
	var pairs []string
	for _, s := range slots {
		pairs = append(pairs, from(s), to(s))
	}
	return strings.NewReplacer(pairs...)
}

func (s *slot) isRevealed() bool { return !s.Hidden }

func (s *slot) isStandIn() bool { return s.Hidden || s.held }

func (s *slot) hasMarker() bool { return s.held || !s.Hidden && !s.unmarked }

func (s *slot) tag() string { return s.written }

func (s *slot) mark() string { return s.marker }

func (s *slot) value() string { return s.Text }

// given is what the chart gets in the render that counts: a value, or the compiled tag of a hidden one.
func (s *slot) given() string {
	if s.held {
		return s.marker
	}
	return s.Text
}

// marked is what the chart gets in the render that shows where it prints the revealed values.
func (s *slot) marked() string {
	if s.hasMarker() {
		return s.marker
	}
	return s.Text
}

// except returns given for all slots but those, which get other.
func except(slots []*slot, other func(*slot) string) func(*slot) string {
	return func(s *slot) string {
		if slices.Contains(slots, s) {
			return other(s)
		}
		return s.given()
	}
}
