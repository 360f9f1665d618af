package host

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/pkg/diag"
)

// Folder returns the target's folder below compiled/.
func Folder(target *loader.Target) (string, error) {
	text := alias(target)
	if text == "" || strings.Contains(text, "..") || strings.ContainsAny(text[:1], `./`) || strings.Contains(text, `\`) {
		return "", diag.Errorf(target.Settings.Target.Pos(), "kapitan.vars.target is %q, which does not name a folder inside compiled/", text).
			WithHint("use a name such as web or eu.web")
	}
	return FolderNamed(text), nil
}

func alias(target *loader.Target) string {
	if name := target.Settings.Target; !name.IsNull() {
		return name.Text()
	}
	return target.Name
}

// FolderNamed returns the folder that a name or a kapitan.vars.target stands for.
func FolderNamed(name string) string { return path.Clean(strings.ReplaceAll(name, ".", "/")) }

// Folders returns the folder of each target that has steps, by its name. It loads them all, and guesses for a broken one.
func (c *Compilation) Folders(ctx context.Context) map[string]string {
	folders, _ := c.folders.Get(ctx, struct{}{}, func() (map[string]string, error) {
		names, err := c.targetNames()
		folders := make(map[string]string, len(names))
		for _, name := range names {
			folders[name] = FolderNamed(name)
			if target, err := c.Load(ctx, name); err != nil {
				continue
			} else if folder, err := Folder(target); len(target.Settings.Steps) == 0 {
				delete(folders, name)
			} else if err == nil {
				folders[name] = folder
			}
		}
		return folders, err
	})
	return folders
}

// A place is a name in the staging folder.
type place struct {
	name  string
	label string // the name as it was written, which is fit to show
}

func (h *host) makeOutputDir(ctx context.Context) error {
	written := h.step.OutputPath
	var secrecy stage.Secrecy // a name does not make the files secret
	text, err := h.replacing(&secrecy).Name(ctx, written.Text())
	if err != nil {
		return err
	}
	own := path.Join(stage.Compiled, h.folder)
	dir, given := place{own, own}, written.Text()
	if isAbsolute(given) && isAbsolute(text) {
		dir, text, given = h.rootOf(text, given)
	}
	var inside bool
	if h.step.dir, inside = dir.join(text, given); !inside {
		return diag.Errorf(written.Pos(), "output_path %q leads out of the output folder", written.Text()).
			WithHint("write it relative to the target's folder, such as manifests; it may climb as far as ../../NAME, or be an absolute path inside the project")
	}
	if err := h.claim(ctx, h.step.dir, dir.name, given); err != nil {
		return diag.Map(err, func(d *diag.Diagnostic) { d.Pos = written.Pos() })
	}
	return h.staging.Mkdir(h.step.dir.name)
}

// rootOf turns an absolute output_path into one from the output folder or the project. Any other stays absolute.
func (h *host) rootOf(text, written string) (root place, relative, label string) {
	for _, r := range [...]struct{ dir, staged string }{{h.shared.Published, stage.Compiled}, {h.settings.Dir, projectFolder}} {
		relative, inside := files.Below(r.dir, filepath.Clean(text))
		if label, ok := files.Below(r.dir, filepath.Clean(written)); ok && inside {
			return place{r.staged, r.staged}, relative, label
		}
	}
	return place{}, text, written
}

func isAbsolute(name string) bool { return path.IsAbs(filepath.ToSlash(name)) || filepath.IsAbs(name) }

// join adds a user's path to a folder, and reports whether the result is still in the staging folder.
func (p place) join(name, written string) (joined place, inside bool) {
	joined = place{path.Join(p.name, filepath.ToSlash(name)), path.Join(p.label, filepath.ToSlash(written))}
	inProject := stage.Within(p.name, projectFolder)
	return joined, !isAbsolute(name) && filepath.IsLocal(joined.name) && inProject == stage.Within(joined.name, projectFolder)
}

// claim checks a place that a revealed value may have chosen: a value is data, and cannot pick another target's folder.
// written is how the step gave it, from the folder dir.
func (h *host) claim(ctx context.Context, p place, dir, written string) error {
	if p.name == p.label {
		return nil
	}
	h.staging.Label(p.name, p.label)
	h.labels = append(h.labels, p)
	before, _, _ := strings.Cut(written, "?{")
	chosen := path.Join(dir, path.Dir(filepath.ToSlash(before)+"x"))
	if stage.Within(chosen, projectFolder) && !stage.Within(p.name, chosen) {
		return diag.Newf("the value of a ref in %q leads out of the folder that it is written in", written)
	}
	if owner := h.ownerOf(ctx, p.name); owner != "" && owner != h.target.Name && owner != h.ownerOf(ctx, chosen) {
		return diag.Newf("the value of a ref in %q leads into the folder of another target", written).
			WithHint("a value may choose a name in the target's own folder, or in one that the step spells out")
	}
	return nil
}

// ownerOf returns the target whose folder is the nearest around a staged name, if there is one.
func (h *host) ownerOf(ctx context.Context, name string) (owner string) {
	name, published := strings.CutPrefix(name, stage.Compiled+"/")
	if !published {
		return ""
	}
	// Loading every target is dear, and one inside this target's folder is nearly always named so.
	names, look := h.TargetNames()
	look("")
	nested := func(other string) bool {
		return other != h.target.Name && stage.Within(name, FolderNamed(other)) && stage.Within(FolderNamed(other), h.folder)
	}
	if stage.Within(name, h.folder) && !slices.ContainsFunc(names, nested) {
		return h.target.Name
	}
	folders := h.shared.Folders(ctx)
	for _, other := range names {
		if folder, ok := folders[other]; ok && stage.Within(name, folder) && len(folder) > len(folders[owner]) {
			owner = other
		}
	}
	return owner
}
