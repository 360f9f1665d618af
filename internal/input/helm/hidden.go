package helm

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/pkg/diag"
)

// checkStandIns fails if the chart computes with a value that it did not get, other than for a checksum.
func (c *chart) checkStandIns(ctx context.Context, actual rendering) (checksums, error) {
	standIns := c.slotsWith((*slot).isStandIn)
	if len(standIns) == 0 || c.host.Settings().Mode == input.Preview {
		return checksums{}, nil
	}
	t := c.newTrial(actual)
	var summed outcome // the first with a checksum
	for _, probe := range []func(*slot) string{(*slot).word, (*slot).digits} {
		o, err := t.try(ctx, standIns, probe)
		switch {
		case err != nil:
			return checksums{}, diag.Map(err, func(d *diag.Diagnostic) {
				d.Message = fmt.Sprintf("cannot see whether the chart computes with %s: %s", names(standIns), d.Message)
				d.Hint = "compile with --reveal where you deploy"
			})
		case o.computes():
			return checksums{}, t.refuse(ctx, standIns, probe, o.found)
		case summed.found == nil:
			summed = o
		}
	}
	return t.checksums(ctx, standIns, summed)
}

func names(slots []*slot) string {
	all := make([]string, len(slots))
	for i, s := range slots {
		all[i] = s.Name
	}
	return strings.Join(all, " or ")
}

// refuse finds which value the first computed field comes from.
func (t *trial) refuse(ctx context.Context, suspects []*slot, probe func(*slot) string, found []difference) error {
	d := found[slices.IndexFunc(found, func(d difference) bool { return !d.checksum })]
	for i := 0; i < len(suspects) && len(suspects) > 1; i++ {
		o, _ := t.try(ctx, suspects[i:i+1], probe) // without it, all suspects are named
		if slices.ContainsFunc(o.found, d.isAt) {
			suspects = suspects[i : i+1]
		}
	}
	start := fmt.Sprintf("the chart computes %s in %s from %s", d.field, t.shown(d.file), names(suspects))
	switch s := suspects[0]; {
	case !s.Hidden:
		return diag.Newf("%s, and cannot be given that value: it is not UTF-8, or breaks the YAML where the chart prints it", start).
			WithHint("let the chart put the value through quote or b64enc, or choose one without quotes, colons and line breaks")
	case s.Env:
		return diag.Newf("%s, which stays a tag, so refs --reveal could not fill it in", start).
			WithHint("let compile reveal it: drop --no-reveal-env or its pattern in secret-env, or use --reveal")
	}
	return diag.Newf("%s, which stays hidden, so refs --reveal could not fill it in", start).
		WithHint("compile with --reveal where you deploy, or store the computed text as a ref and give the chart that; most charts also take the name of an existing Secret")
}
