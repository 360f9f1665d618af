package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/compile/host"
	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
)

// Every selected target is resolved before any runs, for its labels and dependencies.
// So many bytes of them are kept for their turn; the others are resolved again, so that memory stays flat.
// More would also be slower: each collection visits all that is kept.
const keptBytes = 24 << 20

// Targets returns the names of the selected targets, sorted. It reads them only if labels select them.
func (p Project) Targets(ctx context.Context, selection compile.Selection) ([]string, error) {
	r, err := p.newRun(compile.Options{Selection: selection}, input.Survey, nil)
	if err != nil {
		return nil, err
	}
	defer r.shared.Close()
	jobs, err := r.selectJobs(ctx, func(j *job) {
		if len(selection.Labels) > 0 {
			r.inspect(ctx, j)
		}
	})
	if err != nil {
		return nil, err
	}
	return names(jobs), r.gather(jobs)
}

// prepare returns the jobs of a compile, with what their inventories say.
func (r *run) prepare(ctx context.Context) ([]*job, error) {
	r.skipper = r.newSkipper()
	past := r.loadOutline()
	jobs, err := r.selectJobs(ctx, func(j *job) {
		if !past.fill(j) {
			r.inspect(ctx, j)
		}
	})
	if err != nil {
		return nil, err
	}
	r.skipper.jobs, r.result.Targets = jobs, names(jobs)
	r.selected = map[string]bool{}
	owners := map[string]*job{}
	for _, j := range jobs {
		r.selected[j.name] = true
		if j.loadErr == nil && !j.hasSteps && len(r.options.Targets) > 0 {
			r.warn(j, diag.Notef(diag.Pos{}, "there is nothing to compile, since parameters.kapitan.compile has no steps"))
		}
		if owner := owners[j.folder]; j.hasSteps && owner != nil {
			j.loadErr = r.sharedFolder(ctx, owner.name, j)
		} else if j.hasSteps {
			owners[j.folder] = j
		}
	}
	r.shared.ProjectWriters = len(where(jobs, (*job).writesProject))
	r.saveOutline(jobs, past)
	return jobs, nil
}

func (r *run) sharedFolder(ctx context.Context, owner string, j *job) error {
	var pos diag.Pos
	if target, err := r.shared.Load(ctx, j.name); err == nil {
		pos = target.Settings.Target.Pos()
	}
	return diag.Errorf(pos, "the targets %s and %s would both be written to compiled/%s", owner, j.name, j.folder).WithHint(stage.OwnFolderHint)
}

// selectJobs keeps a target that does not load, since nobody can know its labels.
func (r *run) selectJobs(ctx context.Context, inspect func(*job)) ([]*job, error) {
	inv, err := r.shared.Inventory()
	if err != nil {
		return nil, err
	}
	r.result.Warnings = append(r.result.Warnings, inv.Warnings()...)
	s, all := r.options, inv.Names()
	jobs, err := s.byName(all)
	if err != nil {
		return nil, err
	}
	if len(s.Labels) == 0 {
		jobs = s.shard(jobs)
	}
	if err := r.each(ctx, jobs, inspect); err != nil {
		return nil, err
	}
	if len(s.Labels) > 0 {
		if jobs = slices.DeleteFunc(jobs, func(j *job) bool { return !j.matches && j.loadErr == nil }); len(jobs) == 0 {
			return nil, diag.Newf("no target has the labels %s", s.describeLabels()).
				WithHint("labels are set in parameters.kapitan.labels, and a target must carry all that are given")
		}
		jobs = s.shard(jobs)
	}
	r.partial = len(jobs) < len(all)
	return jobs, nil
}

func (r *run) inspect(ctx context.Context, j *job) {
	target, err := r.shared.Load(ctx, j.name)
	if j.loadErr = err; err != nil {
		return
	}
	if j.matches = target.Settings.HasLabels(r.options.Labels); !j.matches {
		return
	}
	j.folder, j.loadErr = host.Folder(target)
	j.sources, j.places = target.Files(), r.shared.ProjectPlaces(target)
	j.hasSteps = j.loadErr == nil && len(target.Settings.Steps) > 0
	j.dependencies = target.Settings.Dependencies
	j.inventoryWarnings = target.Warnings
	var size int
	// One is always kept: it is in memory anyway.
	if j.digest, size = r.digests.Of(target.Document); r.kept.Add(int64(size))-int64(size) < keptBytes {
		j.target = target
	}
}

func (s options) byName(all []string) ([]*job, error) {
	if s.Shards > 0 && (s.Shard < 1 || s.Shard > s.Shards) {
		return nil, fmt.Errorf("there is no shard %d of %d", s.Shard, s.Shards)
	}
	if len(all) == 0 {
		return nil, diag.Newf("the inventory has no targets").
			WithHint("each .yml file in the inventory's targets/ folder is one; `purser init` writes a project to start from")
	}
	wanted := all
	if len(s.Targets) > 0 {
		wanted = slices.Compact(slices.Sorted(slices.Values(s.Targets)))
	}
	var unknown []error
	jobs := make([]*job, len(wanted))
	for i, name := range wanted {
		jobs[i] = &job{name: name}
		if _, known := slices.BinarySearch(all, name); !known {
			unknown = append(unknown, diag.Newf("unknown target %q", name).WithHint(targetHint(name, all)))
		}
	}
	return jobs, errors.Join(unknown...)
}

func targetHint(name string, all []string) string {
	if strings.Contains(name, ",") {
		return "separate names with spaces, not commas"
	}
	if stem := strings.TrimSuffix(path.Base(name), path.Ext(name)); slices.Contains(all, stem) {
		return fmt.Sprintf("did you mean %q? A target is named without its folder and extension", stem)
	}
	if hint := suggest.Hint(name, all); hint != "" {
		return hint
	}
	return "`purser targets` lists them"
}

func (s options) shard(jobs []*job) []*job {
	if s.Shards == 0 {
		return jobs
	}
	var part []*job
	for i := s.Shard - 1; i < len(jobs); i += min(s.Shards, len(jobs)) {
		part = append(part, jobs[i])
	}
	return part
}

func (s options) describeLabels() string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(s.Labels)) {
		pairs = append(pairs, key+"="+s.Labels[key])
	}
	return strings.Join(pairs, " ")
}

func names(jobs []*job) []string {
	list := make([]string, len(jobs))
	for i, j := range jobs {
		list[i] = j.name
	}
	return list
}
