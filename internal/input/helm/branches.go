package helm

import (
	"context"
	"slices"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/input"
)

// A model is a render with markers in some slots.
type model struct {
	rendering
	slots []*slot
}

// A printout is a file of the actual render, and where the models show that it has a value as it is.
type printout struct {
	name, text string
	printed    []codec.Hole
}

// A survey finds where a chart prints its values.
type survey struct {
	*chart
	models []model
	files  []printout
}

// findValues starts with the marked render. A marker fails the tests that its value passes, so that render may lack
// a branch. If a value that YAML would misread may stand in one, the chart is rendered with the other values unmarked.
func (c *chart) findValues(ctx context.Context, marked, actual rendering) *survey {
	f := &survey{chart: c}
	for _, file := range actual {
		f.files = append(f.files, printout{name: file.Name, text: string(file.Data)})
	}
	all := model{marked, c.slotsWith((*slot).hasMarker)}
	f.add(all)
	fill := replacer(all.slots, (*slot).mark, (*slot).given)
	// These may also be escaped or behind base64, where no search for their text finds them.
	if awkward := c.slotsWith(func(s *slot) bool { return s.isAwkward() && !s.unmarked }); len(awkward) > 0 && slices.ContainsFunc(actual, func(file input.File) bool {
		text, _ := marked.text(file.Name)
		return fill.Replace(text) != string(file.Data)
	}) {
		f.tryMarking(ctx, awkward)
	}
	for _, s := range c.slotsWith((*slot).isFragile) {
		if slices.ContainsFunc(f.files, func(p printout) bool { return len(f.strays(p, s)) > 0 }) {
			f.tryMarking(ctx, []*slot{s})
		}
	}
	return f
}

// isFragile reports whether the chart gets a value that is not the same string without quotes.
func (s *slot) isFragile() bool {
	return s.isAwkward() || !s.isStandIn() && (s.Text == "" || codec.NeedsQuotes(s.Text))
}

func (f *survey) tryMarking(ctx context.Context, slots []*slot) {
	all := f.slotsWith(func(s *slot) bool { return s.held || slices.Contains(slots, s) })
	if slices.ContainsFunc(f.models, func(m model) bool { return slices.Equal(m.slots, all) }) {
		return
	}
	rendered, err := f.run(ctx, except(slots, (*slot).mark), "")
	if err != nil {
		lenient := *f.chart
		lenient.useCopy(noSchemas)
		rendered, err = lenient.run(ctx, except(slots, (*slot).mark), "")
	}
	if err == nil {
		f.add(model{rendered, all})
	}
}

func (f *survey) add(m model) {
	f.models = append(f.models, m)
	for i, p := range f.files {
		text, _ := m.text(p.name)
		f.files[i].printed = findPrinted(p.printed, text, p.text, m.slots)
	}
}
