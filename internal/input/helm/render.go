package helm

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/codec/place"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/pkg/diag"
)

// render returns the files of the chart at dir. Without tags, helm runs once.
//
// The chart gets each revealed value, so that it can compute with it. It may also print one without quotes, where YAML
// would cut it short or change its type. A second render, with markers, shows those places, and they get their tags back.
// The chart gets a hidden value's tag. A trial shows whether it computes with that.
func (r release) render(ctx context.Context, dir string) ([]manifest, error) {
	c, err := r.open(ctx, dir)
	if err != nil {
		return nil, err
	}
	revealed := c.slotsWith((*slot).isRevealed)
	for _, s := range revealed {
		s.held = !utf8.ValidString(s.Text) || strings.ContainsFunc(s.Text, defeatsToYAML)
	}
	marked, actual, err := c.runBoth(ctx, revealed)
	if hidden := c.slotsWith(func(s *slot) bool { return s.Hidden }); isBrokenYAML(err) && len(hidden) > 0 {
		for _, s := range hidden {
			s.held = true // a tag's braces may break it, as they do inside brackets
		}
		marked, actual, err = c.runBoth(ctx, revealed)
	}
	for c.host.Settings().Mode == input.Preview && c.yieldTo(err) {
		marked, actual, err = c.runBoth(ctx, revealed)
	}
	if err != nil {
		return nil, err
	}
	for _, s := range c.slotsWith(func(s *slot) bool { return s.unmarked && s.isAwkward() }) {
		c.host.Warn(diag.Warningf(diag.Pos{}, "the chart %s refuses any stand-in for %s, so purser cannot see whether it prints that value whole", c.host.Display(c.dir), s.Name).
			WithHint("make sure that the chart puts it through quote, toYaml or b64enc"))
	}
	sums, err := c.checkStandIns(ctx, actual)
	if err != nil {
		return nil, err
	}
	var manifests []manifest
	if len(revealed) == 0 && !slices.ContainsFunc(c.slots, (*slot).hasMarker) {
		manifests, err = c.parse(actual)
	} else {
		manifests, err = c.merge(ctx, marked, actual, sums.files)
	}
	return sums.tag(c.host, c.quoteEmbedded(ctx, manifests)), err
}

func (c *chart) runBoth(ctx context.Context, revealed []*slot) (marked, actual rendering, err error) {
	marked = c.runMarked(ctx, revealed)
	actual, err = c.run(ctx, (*slot).given, "")
	if len(revealed) == 0 {
		return actual, actual, err
	}
	if err == nil || isBrokenYAML(err) {
		actual, err = c.mend(ctx, marked, actual, err)
	}
	return marked, actual, err
}

func isBrokenYAML(err error) bool {
	d, ok := errors.AsType[*diag.Diagnostic](err)
	return ok && strings.Contains(d.Detail, "YAML parse error")
}

// defeatsToYAML reports whether helm's toYaml would change a character, or give nothing at all for a value that has it.
func defeatsToYAML(c rune) bool { return c >= 0x7f && c <= 0x9f || c == 0xfffe || c == 0xffff }

// Helm turns each document into JSON, which has no such number.
var notFinite = regexp.MustCompile(`(?i)^[-+]?\.(inf|nan)$`)

func (s *slot) isAwkward() bool {
	return !s.Hidden && !s.held && (!place.IsHarmless(s.Text) || notFinite.MatchString(s.Text))
}

var version = regexp.MustCompile(`^v?[0-9]+\.[0-9]+`)

// runMarked returns the render with markers, or nil. If the chart refuses one, as it may
// where it compares versions or has a schema, the values that need it least go without.
func (c *chart) runMarked(ctx context.Context, revealed []*slot) rendering {
	left := len(revealed) + 1
	for _, needs := range []func(*slot) bool{
		func(*slot) bool { return true },
		func(s *slot) bool { return !version.MatchString(s.Text) },
		func(s *slot) bool { return !version.MatchString(s.Text) && !place.IsHarmless(s.Text) },
	} {
		before := left
		for _, s := range revealed {
			s.unmarked = !s.held && !needs(s)
		}
		if left = len(c.slotsWith(func(s *slot) bool { return !s.Hidden && !s.unmarked })); left == 0 || left == before {
			continue
		}
		if marked, err := c.run(ctx, (*slot).marked, ""); err == nil {
			return marked
		}
	}
	if slices.ContainsFunc(revealed, (*slot).isAwkward) { // only a marker shows where such a value would be cut short
		lenient := *c
		lenient.useCopy(noSchemas)
		if marked, err := lenient.run(ctx, (*slot).marked, ""); err == nil {
			return marked
		}
	}
	for _, s := range revealed {
		s.unmarked = !s.held
	}
	return nil
}

// Each attempt is a render.
const mostSingleAttempts = 16

// mend renders again if a value broke the YAML or added a document to it. The chart then gets that value's marker.
func (c *chart) mend(ctx context.Context, marked, actual rendering, failure error) (rendering, error) {
	suspects := c.slotsWith(func(s *slot) bool { return s.isAwkward() && !s.unmarked })
	whole := marked
	if splitting := slices.DeleteFunc(slices.Clone(suspects), func(s *slot) bool { return !s.hasDashes() }); len(splitting) > 0 {
		if rendered, err := c.run(ctx, except(splitting, (*slot).marked), ""); err == nil {
			whole = rendered // it has the documents that other values decide about
		}
	}
	if len(suspects) == 0 || failure == nil && !addsDocuments(suspects, whole, actual) {
		return actual, failure
	}
	var attempts [][]*slot
	if len(suspects) <= mostSingleAttempts {
		attempts = slices.Collect(slices.Chunk(suspects, 1))
	}
	printed := slices.DeleteFunc(slices.Clone(suspects), func(s *slot) bool {
		return !slices.ContainsFunc(marked, func(file input.File) bool { return strings.Contains(string(file.Data), s.marker) })
	})
	if len(printed) > 1 || attempts == nil {
		attempts = append(attempts, printed)
	}
	for _, held := range attempts {
		mended, err := c.run(ctx, except(held, (*slot).marked), "")
		if err == nil && !addsDocuments(suspects, whole, mended) {
			for _, s := range held {
				s.held = true
			}
			return mended, nil
		}
	}
	return actual, failure
}

// addsDocuments reports whether a value with a line of dashes has split a document, which no comparison of lines could undo.
func addsDocuments(suspects []*slot, marked, actual rendering) bool {
	count := func(r rendering) (documents int) {
		for _, file := range r {
			documents += strings.Count(string(file.Data), "\n---")
		}
		return documents
	}
	return slices.ContainsFunc(suspects, (*slot).hasDashes) && count(actual) > count(marked)
}

func (s *slot) hasDashes() bool { return strings.Contains("\n"+s.Text, "\n---") }
