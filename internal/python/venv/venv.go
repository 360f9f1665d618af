// Package venv builds the virtual environment that a project's python-requirements describe, in the user's cache folder.
package venv

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/pkg/diag"
)

// Requirements say what an environment holds.
type Requirements struct {
	Dir   string   // the project folder, where relative paths start
	Items []string // each is a line of a pip requirements file, or the name of such a file
	Base  string   // the interpreter that makes the environment
}

// Python returns the environment's interpreter, which Install must have made, and the files that say which environment it is.
func (r Requirements) Python() (program string, sources []string, err error) {
	folder, sources, err := r.locate()
	if err == nil && !isBuilt(folder) {
		err = diag.Newf("the python-requirements are not installed, or have changed since").WithHint("run purser compile --fetch")
	}
	markUsed(folder)
	return interpreterIn(folder), sources, err
}

// Install builds the environment, unless it exists and force is false. A failure leaves the old one.
func (r Requirements) Install(ctx context.Context, force bool) error {
	folder, _, err := r.locate()
	if err != nil {
		return err
	}
	markUsed(folder)
	dropUnused(filepath.Dir(folder))
	if isBuilt(folder) && !force {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(folder), 0o700); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(folder), "building-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	// A rename breaks only the scripts of an environment, and purser runs none.
	built := filepath.Join(scratch, "new")
	if err := r.build(ctx, built); err != nil || isBuilt(folder) && !force {
		return err
	}
	_ = os.Rename(folder, filepath.Join(scratch, "old")) // there may be none
	if err := os.Rename(built, folder); err != nil && !isBuilt(folder) {
		return err // else another run was quicker
	}
	return nil
}

const unusedFor = 60 * 24 * time.Hour

// markUsed sets the time of a file of its own, since a step may depend on those of the environment.
func markUsed(folder string) { _ = os.WriteFile(filepath.Join(folder, usedFile), nil, 0o600) }

const usedFile = ".used"

// dropUnused removes the environments that no run has used for long. A fetch builds one again.
func dropUnused(dir string) {
	entries, _ := os.ReadDir(dir) // there may be none
	for _, entry := range entries {
		info, err := os.Stat(filepath.Join(dir, entry.Name(), usedFile))
		if err != nil {
			info, err = entry.Info()
		}
		if err == nil && time.Since(info.ModTime()) > unusedFor {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}

func (r Requirements) build(ctx context.Context, folder string) error {
	_, err := proc.Run(ctx, proc.Command{
		Program: r.Base, Args: []string{"-I", "-m", "venv", folder}, Dir: r.Dir, Label: filepath.Base(r.Base) + " -m venv",
		InstallHint: proc.PythonHint("python-requirements need"),
	})
	if err != nil {
		return diag.Map(err, func(d *diag.Diagnostic) {
			d.Hint = cmp.Or(d.Hint, "on Debian and Ubuntu, this needs the package python3-venv")
		})
	}
	// -I, or pip would take a package on PYTHONPATH for installed.
	args := []string{"-I", "-m", "pip", "install", "--quiet", "--no-input", "--disable-pip-version-check"}
	_, err = proc.Run(ctx, proc.Command{Program: interpreterIn(folder), Args: append(args, r.arguments()...), Dir: r.Dir, Label: "pip install"})
	return err
}

// locate names the environment after all that goes into it, so a changed requirement never finds the old one.
func (r Requirements) locate() (folder string, sources []string, err error) {
	digest := sha256.New()
	fmt.Fprintf(digest, "%q %q %q\n", r.Dir, r.Base, r.Items)
	err = r.eachSource(func(path string, data []byte) {
		sources = append(sources, path)
		fmt.Fprintf(digest, "%x\n", sha256.Sum256(data))
	})
	cache, cacheErr := files.CacheDir()
	if cacheErr != nil {
		cacheErr = diag.Newf("python-requirements need a cache folder: %w", cacheErr)
	}
	return filepath.Join(cache, "python", fmt.Sprintf("%.12x", digest.Sum(nil))), sources, errors.Join(err, cacheErr)
}

func interpreterIn(folder string) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(folder, "Scripts", "python.exe")
	}
	return filepath.Join(folder, "bin", "python")
}

// isBuilt is false again once the interpreter that made the environment is gone.
func isBuilt(folder string) bool {
	_, err := os.Stat(interpreterIn(folder))
	return err == nil
}
