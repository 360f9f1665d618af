package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/purser-dev/purser/internal/config"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
)

func (r *refsRun) writeRef(ctx context.Context) error {
	if r.file.given && r.file.text == "" {
		return config.UsageErrorf("-f needs a file, or - for standard input")
	}
	return r.tell(r.opened.WriteRef(ctx, refs.WriteOptions{
		Ref: r.write.text, Value: r.input(r.file), Base64: r.base64, Binary: r.binary,
		Target: r.target, Keys: r.keys, Force: r.force, DryRun: r.dryRun,
	}))
}

func (r *refsRun) rotateRefs(ctx context.Context) error {
	return r.tell(r.opened.RotateRefs(ctx, refs.RotateOptions{Evaluation: r.evaluation, Paths: r.rotate, Target: r.target, DryRun: r.dryRun}))
}

func (r *refsRun) updateRef(ctx context.Context) error {
	return r.tell(r.opened.UpdateRef(ctx, refs.UpdateOptions{Evaluation: r.evaluation, Ref: r.update.text, Target: r.target, Keys: r.keys, DryRun: r.dryRun}))
}

func (r *refsRun) validateTargets(ctx context.Context) error {
	return r.tellChecked(r.opened.ValidateTargetRefs(ctx, r.evaluation))
}

func (r *refsRun) updateTargets(ctx context.Context) error {
	return r.tellChecked(r.opened.UpdateTargetRefs(ctx, refs.UpdateTargetsOptions{Evaluation: r.evaluation, Force: r.force, DryRun: r.dryRun}))
}

func (r *refsRun) pruneRefs(ctx context.Context) error {
	if r.target != "" {
		return config.UsageErrorf("--prune takes no -t: a ref is unused only if no target uses it")
	}
	report, err := r.opened.PruneRefs(ctx, refs.PruneOptions{Evaluation: r.evaluation, Force: r.force, DryRun: r.dryRun})
	if err = r.tell(report, err); err == nil && len(report.Changes) == 0 {
		r.in.say("every ref is in use")
	}
	return err
}

func (r *refsRun) tellChecked(report *refs.Report, err error) error {
	if r.target != "" {
		r.in.report(diag.Warningf(diag.Pos{}, "-t is ignored: the refs of every target are checked"))
	}
	_ = r.tell(report, nil)
	r.in.report(diag.All(err)...)
	r.in.say("checked %s", count(report.Checked, "ref"))
	if err != nil {
		return errReported
	}
	return nil
}

// tell prints what was changed, also before a failure.
func (r *refsRun) tell(report *refs.Report, err error) error {
	r.in.sayChanges(report.Changes, r.dryRun)
	r.in.report(report.Warnings...)
	return err
}

func (r *reporter) sayChanges(changes []refs.Change, dryRun bool) {
	verbs := map[refs.Action][2]string{
		refs.Generated: {"generated", "generate"}, refs.Adopted: {"adopted", "adopt"}, refs.Written: {"wrote", "write"},
		refs.Replaced: {"replaced", "replace"}, refs.Rotated: {"rotated", "rotate"}, refs.Renewed: {"renewed", "renew"},
		refs.Reencrypted: {"re-encrypted", "re-encrypt"}, refs.Converted: {"converted", "convert"}, refs.Deleted: {"deleted", "delete"},
	}
	for _, change := range changes {
		line := verbs[change.Action][0]
		if dryRun {
			line = "would " + verbs[change.Action][1]
		}
		if line += " the ref " + change.Type + ":" + change.Path; change.Reason != "" {
			line += " (" + change.Reason + ")"
		}
		r.say("%s", line)
	}
}

func (r *refsRun) listRefs(ctx context.Context) error {
	listing, err := r.opened.ListRefs(ctx, refs.ListOptions{Evaluation: r.evaluation, Target: r.target})
	r.in.report(listing.Warnings...)
	if err != nil {
		return err
	}
	if r.json {
		encoder := json.NewEncoder(r.in.Out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(append([]refs.Entry{}, listing.Entries...))
	}
	var text bytes.Buffer
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TYPE\tPATH\tSTATUS\tVARIABLE\tSOURCE\tTARGETS\tREADERS")
	for _, e := range listing.Entries {
		source := cmp.Or(e.EnvFile, e.Source)
		if source == "" && e.Generator {
			source = "generator"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", e.Type, e.Path, e.Status, cmp.Or(e.Variable, "-"), cmp.Or(source, "-"),
			cmp.Or(strings.Join(e.Targets, ","), "-"), cmp.Or(strings.Join(e.Readers, ","), "-"))
	}
	_ = table.Flush() // it writes to memory
	_, err = text.WriteTo(r.in.Out)
	return err
}
