package helm

import (
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/purser-dev/purser/pkg/diag"
)

// word is a probe on which a function is likely to give another result than on a tag: it is base64,
// has both cases and signs that a URL escapes, and is longer than a Kubernetes name. trial.tpl knows both probes.
func (s *slot) word() string { return "Zq+/" + s.letters("BCDFGHJKbcdfghjk23456789", 64) }

func (s *slot) digits() string { return "71937" + s.letters("123456789", 8) }

// probe is the one that the chart's schema is more likely to take.
func (s *slot) probe() string {
	if s.typed {
		return s.digits()
	}
	return s.word()
}

// A trial finds what a chart computes from values that it did not get. It renders a copy of the chart with probes in
// their place, in which a test of a probe comes out true for one and false for the other, and compares the results.
type trial struct {
	chart    // reach and copy are the trial's own
	actual   rendering
	base     rendering // what a render is compared with: actual, until that shows a difference
	isSteady bool      // base is the copy's, so it has nothing random
}

func (c *chart) newTrial(actual rendering) *trial {
	t := &trial{chart: *c, actual: actual, base: actual}
	t.useCopy(everywhere)
	return t
}

// An outcome is a render with one probe, and how it differs.
type outcome struct {
	probed rendering
	found  []difference
}

func (o outcome) computes() bool {
	return slices.ContainsFunc(o.found, func(d difference) bool { return !d.checksum })
}

// try renders with a probe in those slots. What the chart makes anew on every run does not count.
func (t *trial) try(ctx context.Context, slots []*slot, probe func(*slot) string) (o outcome, err error) {
	o.probed, err = t.run(ctx, except(slots, probe), "")
	if err == nil {
		o.found, err = t.compare(t.base, o.probed, slots, probe)
	}
	if err == nil && !o.computes() {
		return o, nil
	}
	if !t.isSteady && t.reach >= inTemplates {
		base, failure := t.run(ctx, (*slot).given, "")
		if failure != nil { // the copy is at fault
			t.useCopy(t.reach - 1)
			return t.try(ctx, slots, probe)
		}
		if t.base, t.isSteady = base, true; err == nil {
			o.found, err = t.compare(base, o.probed, slots, probe)
		}
	}
	if file := failedTemplate(err); file != "" {
		return outcome{found: []difference{{file: file, field: "something"}}}, nil
	}
	if err != nil || !o.computes() {
		return o, err
	}
	again, err := t.run(ctx, (*slot).given, "# again\n")
	if err != nil {
		return o, err
	}
	noise, err := t.compare(t.base, again, nil, probe)
	o.found = slices.DeleteFunc(o.found, func(d difference) bool { return slices.ContainsFunc(noise, d.isAt) })
	return o, err
}

var templateName = regexp.MustCompile(`[^\s(]+/templates/[^\s:)]+`)

// failedTemplate returns the template that helm blames, if any.
func failedTemplate(err error) string {
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return templateName.FindString(d.Detail)
	}
	return ""
}
