package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/compile/cache"
	"github.com/purser-dev/purser/internal/compile/host"
	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
)

func (r *run) publish(ctx context.Context, jobs []*job) error {
	publication, err := r.publication(ctx, jobs)
	if err != nil {
		return err
	}
	var report stage.Report
	if r.options.Check {
		report, err = r.compare(ctx, publication)
	} else {
		report, err = r.shared.Area.Publish(ctx, publication)
	}
	for _, file := range report.Files {
		r.result.Changes = append(r.result.Changes, compile.Change{Path: file.Name, Removed: file.Removed, Diff: file.Diff})
	}
	r.result.Warnings = append(r.result.Warnings, report.Notes...)
	return err
}

func (r *run) compare(ctx context.Context, p stage.Publication) (stage.Report, error) {
	report, err := p.Compare(ctx)
	if err != nil || !r.checksStrays() {
		return report, err
	}
	strays, err := r.strays(ctx, p)
	report.Files = append(report.Files, strays...)
	return report, err
}

// replacement is the part of a publication that says which files go.
func (r *run) replacement(ctx context.Context, jobs []*job) stage.Publication {
	p := stage.Publication{
		Dir: r.shared.Published, Folders: r.folders(jobs), Keep: r.options.Keep, Ledger: cache.LedgerOf(r.project.Dir, r.shared.Published),
		Spared: func() []string { return r.otherFolders(ctx) },
	}
	for _, j := range jobs {
		p.Targets = append(p.Targets, j.folder)
	}
	return p
}

func (r *run) publication(ctx context.Context, jobs []*job) (p stage.Publication, err error) {
	tree, refs := r.shared.Tree, r.project.Refs
	p = r.replacement(ctx, jobs)
	p.Sources, p.Consent, p.Hide = r.sourceFiles, r.options.Consent, r.shared.Refs.EnvHider()
	if err := stage.CheckApart(p.Dir, tree.Dir(), r.shared.InventoryDir, tree.Abs(refs.RefsPath), tree.Abs(refs.FileRefsPath)); err != nil {
		return p, err
	}
	for _, j := range jobs {
		if j.hasSteps && j.folder != host.FolderNamed(j.name) {
			if err := r.checkNotTaken(ctx, j); err != nil {
				return p, err
			}
			p.Aliased = append(p.Aliased, j.folder)
		}
		p.Unmatched = append(p.Unmatched, j.unmatched...)
		for _, file := range j.files {
			if r.partial && j.isOutside(file) {
				p.Withheld = append(p.Withheld, file)
			}
		}
	}
	p.Files, err = r.mergeFiles(jobs)
	return p, err
}

// checkNotTaken refuses a folder that is another target's by its name: a compile of that one alone could not notice.
func (r *run) checkNotTaken(ctx context.Context, j *job) error {
	name := strings.ReplaceAll(j.folder, "/", ".")
	inv, err := r.shared.Inventory()
	if err != nil || r.selected[name] {
		return err
	}
	if _, exists := slices.BinarySearch(inv.Names(), name); !exists {
		return nil
	}
	// A broken target does not block another.
	if owner, err := inv.Load(ctx, name); err == nil && len(owner.Settings.Steps) > 0 {
		if folder, _ := host.Folder(owner); folder == j.folder {
			return r.sharedFolder(ctx, name, j)
		}
	}
	return nil
}

// sourceFiles returns the files whose content the run has read.
func (r *run) sourceFiles() []string {
	r.keepReads(r.reader.Reads())
	return slices.Collect(maps.Keys(r.sources))
}

// folders returns the parts of compiled/ that the run replaces.
func (r *run) folders(jobs []*job) []string {
	if !r.partial {
		return []string{""}
	}
	var folders []string
	for _, j := range jobs {
		if j.loadErr == nil {
			folders = append(folders, j.folder)
		}
	}
	return folders
}

// otherFolders returns the folders of the targets that are not selected.
func (r *run) otherFolders(ctx context.Context) []string {
	if !r.partial {
		return nil
	}
	var folders []string
	for name, folder := range r.shared.Folders(ctx) {
		if !r.selected[name] {
			folders = append(folders, folder)
		}
	}
	return folders
}

// isOutside reports whether a file is neither in the job's folder nor a folder on the way to it.
func (j *job) isOutside(file stage.File) bool {
	return !stage.Within(file.Name, j.folder) && !stage.Within(j.folder, file.Name)
}

func (r *run) mergeFiles(jobs []*job) (map[string]stage.File, error) {
	total := 0
	for _, j := range jobs {
		total += len(j.files)
	}
	files, owners := make(map[string]stage.File, total), make(map[string]*job, total)
	var clashes []error
	for _, j := range jobs {
		own := j.files
		if r.partial {
			own = r.dropOutside(j)
		}
		for _, file := range own {
			earlier, taken := files[file.Name]
			switch {
			case !taken:
			case earlier.Mode.IsDir() != file.Mode.IsDir():
				clashes = append(clashes, fmt.Errorf("compiled/%s is a file for one of the targets %s and %s, and a folder for the other",
					file.Shown(), owners[file.Name].name, j.name))
			case earlier.Digest != file.Digest:
				r.warn(j, diag.Warningf(diag.Pos{}, "compiled/%s is also written by the target %s, with other content; this target's wins",
					file.Shown(), owners[file.Name].name))
			}
			files[file.Name], owners[file.Name] = file, j
		}
	}
	return files, errors.Join(clashes...)
}

func (r *run) dropOutside(j *job) []stage.File {
	if i := slices.IndexFunc(j.files, func(file stage.File) bool { return j.isOutside(file) && !file.Mode.IsDir() }); i >= 0 {
		r.warn(j, diag.Warningf(diag.Pos{}, "output outside the target's folder, such as compiled/%s, is not published", j.files[i].Shown()).
			WithHint("only a compile of all targets publishes it"))
	}
	return slices.DeleteFunc(j.files, j.isOutside)
}

func (r *run) warn(j *job, d *diag.Diagnostic) {
	d.Targets = []string{j.name}
	r.result.Warnings = append(r.result.Warnings, d)
}
