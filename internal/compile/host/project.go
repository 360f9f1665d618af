package host

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/purser-dev/purser/internal/compile/cache"
	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/pkg/diag"
)

// projectFolder, in the staging folder, takes what a step writes to an absolute output_path inside the project.
const projectFolder = ".project"

// ProjectFiles are files that steps wrote into the project, by their absolute paths without links.
type ProjectFiles map[string]ProjectFile

// A ProjectFile is one of those.
type ProjectFile struct {
	cache.Output
	pending string // where its bytes are, if they are not in the project
}

// ProjectPlaces returns the folders in the project that a target's steps write into, as far as they spell them out.
func (c *Compilation) ProjectPlaces(target *loader.Target) (places []string) {
	for _, step := range target.Settings.Steps {
		dir := step.OutputPath.Text()
		if !isAbsolute(dir) {
			continue
		}
		if before, _, hasTag := strings.Cut(dir, "?{"); hasTag {
			dir = filepath.Dir(before + "x")
		}
		if read := (files.Read{Path: filepath.Clean(dir)}); read.Within(c.Tree.Dir()) && !read.Within(c.Published) {
			places = append(places, read.Path)
		}
	}
	return places
}

// writeIntoProject puts those files of the running step where later steps see them. That is the disk, as in
// Kapitan, unless the run may change nothing or the file holds a secret. Then the file is pending: only steps see it.
func (h *host) writeIntoProject() error {
	s := h.step
	if s.has(input.ChangesProject) && h.project == nil {
		clear(h.projectFiles)
	}
	if !stage.Within(s.dir.name, projectFolder) {
		return nil
	}
	s.rewrites = true
	var written []string
	for _, name := range append([]string{s.dir.name}, s.written...) {
		relative, inProject := strings.CutPrefix(name, projectFolder+"/")
		file, _ := h.staging.File(name)
		onDisk := filepath.Join(h.settings.Dir, relative)
		if inProject && !file.Mode.IsDir() {
			h.projectFiles[onDisk] = file.Path()
		}
		switch {
		case !inProject:
		case files.InGitFolder(relative):
			return diag.Errorf(s.OutputPath.Pos(), "a step cannot write %s, which is git's own", h.Display(filepath.Join(h.staging.Dir, h.labelled(name))))
		case h.shared.Mode != input.Build && !file.Secret && h.isThereAlready(onDisk, file):
			h.noteProjectFile(onDisk, file, "")
		case h.shared.Mode != input.Build || file.Secret:
			h.pretend(onDisk, file)
			h.noteProjectFile(onDisk, file, file.Path())
		default:
			if err := h.reserve(onDisk, file); err != nil {
				return err
			}
			if err := h.writeThrough(relative, file); err != nil {
				return fmt.Errorf("cannot write %s: %w", h.Display(filepath.Join(h.staging.Dir, h.labelled(name))), files.Cause(err))
			}
			written = append(written, onDisk)
			h.noteProjectFile(onDisk, file, "")
		}
	}
	h.forgetFiles()
	for _, path := range written { // if one is changed or removed, the step must run again
		s.reader.Look(files.Read{Op: files.OpContent, Path: path})
	}
	return nil
}

// isThereAlready reports whether steps and programs alike find the file at its place.
func (h *host) isThereAlready(onDisk string, file stage.File) bool {
	if file.Mode.IsDir() {
		info, err := os.Stat(onDisk)
		return err == nil && info.IsDir()
	}
	return !files.Overlaid(h.tree.FS(), onDisk) && h.shared.disk.Current(files.Read{Op: files.OpContent, Path: onDisk}) == file.Digest
}

func (h *host) reserve(onDisk string, file stage.File) error {
	if file.Mode.IsDir() {
		return nil
	}
	if h.holder == nil {
		h.holder = newHolder(h.target.Name)
	}
	return h.shared.reserved.take(h.ctx, h.holder, files.Follow(onDisk, nil), file.Digest)
}

// forgetProjectFiles takes back what the target wrote at or below a path that a step removes.
func (h *host) forgetProjectFiles(path string) {
	path = filepath.Join(files.Resolve(filepath.Dir(path)), filepath.Base(path)) // a link goes, and not what it leads to
	for written := range h.outcome.Project {
		if _, below := files.Below(path, written); !below {
			continue
		}
		delete(h.outcome.Project, written)
		if h.shared.Mode != input.Build {
			h.overlay().Hide(written)
		}
	}
	maps.DeleteFunc(h.projectFiles, func(onDisk, _ string) bool { return files.Read{Path: files.Follow(onDisk, nil)}.Within(path) })
	if h.project != nil {
		h.project.Withdraw(path)
	}
	h.forgetFiles()
}

func (h *host) noteProjectFile(onDisk string, file stage.File, pending string) {
	if file.Mode.IsDir() {
		return
	}
	output := cache.Output{Name: files.Follow(onDisk, nil), Digest: file.Digest, Secrecy: file.Secrecy}
	h.step.record.Project = append(h.step.record.Project, output)
	h.outcome.AddProjectFile(ProjectFile{output, pending})
}

// AddProjectFile notes that the target wrote file.
func (o *Outcome) AddProjectFile(file ProjectFile) {
	if o.Project == nil {
		o.Project = ProjectFiles{}
	}
	o.Project[file.Name] = file
}

// projectSecrecy is that of the file at path, if a step wrote it.
func (h *host) projectSecrecy(path string) stage.Secrecy {
	path = files.Follow(path, nil)
	if own, ok := h.outcome.Project[path]; ok {
		return own.Secrecy
	}
	return h.shared.project[path].Secrecy
}

func (h *host) overlay() *files.Overlay {
	if h.project == nil {
		h.project = files.NewLinkedOverlay(h.tree.FS())
		h.tree = files.NewTreeOn(h.project, h.settings.Dir)
	}
	return h.project
}

func (h *host) pretend(onDisk string, file stage.File) {
	if file.Mode.IsDir() {
		h.overlay().Put(files.Follow(onDisk, nil), "")
		return
	}
	h.overlay().Put(files.Follow(onDisk, nil), file.Path())
	if h.shared.Mode == input.Build {
		h.step.runsAlways("it writes a secret that is not kept")
		h.Warn(diag.Notef(h.step.OutputPath.Pos(), "%s holds a secret, so later steps see it but it is not written into the project", h.Display(onDisk)))
	}
}

// writeThrough replaces a file by a rename, since other targets may be reading it. An equal one is left alone.
func (h *host) writeThrough(name string, file stage.File) error {
	root, err := os.OpenRoot(h.settings.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if file.Mode.IsDir() {
		return root.MkdirAll(name, fs.ModePerm)
	}
	data, err := os.ReadFile(file.Path())
	if err != nil {
		return err
	}
	if old, err := root.ReadFile(name); err == nil && string(old) == string(data) {
		return nil
	}
	passing := name + ".purser-" + filepath.Base(h.staging.Dir)
	err = errors.Join(root.MkdirAll(path.Dir(name), fs.ModePerm), root.WriteFile(passing, data, file.Mode))
	if err == nil {
		err = root.Rename(passing, name)
	}
	if err != nil {
		_ = root.Remove(passing)
	}
	return err
}

// wroteAllOf reports whether each file at or below a path in the project is one that the target wrote there.
func (h *host) wroteAllOf(path string) bool {
	return len(h.projectFiles) > 0 && filepath.WalkDir(path, func(below string, entry fs.DirEntry, err error) error {
		if _, own := h.projectFiles[below]; err == nil && !entry.IsDir() && !own {
			return fs.ErrExist
		}
		return err
	}) == nil
}
