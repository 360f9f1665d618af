// Package pycode runs the project's Python for the inputs that have some, and tells their Host what it reads.
package pycode

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/internal/python/bridge"
	"github.com/purser-dev/purser/internal/python/venv"
)

const bytecodeLifetime = 30 * 24 * time.Hour

// A Runtime is the Python of one run. The zero value is ready, safe for concurrent use, and idle until a step needs it.
type Runtime struct {
	once        sync.Once
	interpreter *bridge.Interpreter
	reads       []input.Read // what decides which Python that is, and how it behaves
	err         error
	bytecode    string // a folder
	temporary   bool   // bytecode ends with the run
}

// Fetch installs the python-requirements, if there are any.
func Fetch(ctx context.Context, fetch input.Fetch) error {
	if len(fetch.PythonRequirements) == 0 {
		return nil
	}
	return venv.Requirements{Dir: fetch.Dir, Items: fetch.PythonRequirements, Base: proc.PythonProgram()}.Install(ctx, fetch.Force)
}

// Close ends the run's Python.
func (r *Runtime) Close() {
	r.once.Do(func() {})
	if r.interpreter != nil {
		r.interpreter.Close()
	}
	if r.temporary {
		os.RemoveAll(r.bytecode)
	} else if r.bytecode != "" {
		removeOld(r.bytecode)
	}
}

// removeOld keeps the bytecode of deleted projects from piling up. What is still needed is compiled again.
func removeOld(folder string) {
	entries, _ := os.ReadDir(folder) // there may be none
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > bytecodeLifetime {
			os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}

// open returns the interpreter, on which the host's step thereby depends.
func (r *Runtime) open(host input.Host) (*bridge.Interpreter, error) {
	r.once.Do(func() {
		var program string
		settings := host.Settings()
		if program, r.reads, r.err = choose(settings); r.err != nil {
			return
		}
		r.interpreter = &bridge.Interpreter{Program: program, Dir: settings.Dir}
		if settings.CacheDir != "" {
			r.bytecode = filepath.Join(settings.CacheDir, "bytecode")
		} else if folder, err := os.MkdirTemp("", "purser-bytecode-"); err == nil {
			r.bytecode, r.temporary = folder, true
		}
	})
	host.Depend(r.reads...)
	return r.interpreter, r.err
}

func choose(settings input.Settings) (program string, reads []input.Read, err error) {
	program, reads = proc.PythonProgram(), readsOf(input.Variable, proc.PythonVariable, "PYTHON*", "TZ", "LANG", "LC_*")
	if len(settings.PythonRequirements) == 0 {
		return program, append(reads, programReads(program, settings.Dir)...), nil
	}
	program, sources, err := venv.Requirements{Dir: settings.Dir, Items: settings.PythonRequirements, Base: program}.Python()
	return program, append(reads, readsOf(input.Content, sources...)...), err
}

// programReads lists what can make a name lead to another interpreter. Python reports its own file.
func programReads(name, dir string) []input.Read {
	reads := readsOf(input.Variable, "PATH")
	found, _ := exec.LookPath(name) // starting it reports a failure
	if filepath.Base(name) != name {
		found = name
	} else {
		for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
			if filepath.Clean(folder) == filepath.Dir(found) {
				break
			}
			reads = append(reads, input.Read{Kind: input.Installed, Name: filepath.Join(folder, name)})
		}
	}
	reads = append(reads, input.Read{Kind: input.Installed, Name: found})
	if strings.HasSuffix(filepath.Dir(found), "shims") {
		reads = append(reads, shimReads(found, dir)...)
	}
	return reads
}

// shimReads lists where pyenv, asdf and mise look for the version that their shim starts.
func shimReads(shim, dir string) []input.Read {
	reads := readsOf(input.Variable, "PYENV_VERSION", "ASDF_PYTHON_VERSION", "MISE_PYTHON_VERSION")
	paths := []string{filepath.Join(shim, "..", "..", "version")}
	if home, err := os.UserHomeDir(); err == nil {
		paths = append(paths, filepath.Join(home, ".tool-versions"), filepath.Join(home, ".config", "mise", "config.toml"))
	}
	for previous := ""; dir != previous; previous, dir = dir, filepath.Dir(dir) {
		for _, name := range []string{".python-version", ".tool-versions", "mise.toml", ".mise.toml"} {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return append(reads, readsOf(input.Content, paths...)...)
}

func readsOf(kind input.ReadKind, names ...string) []input.Read {
	reads := make([]input.Read, len(names))
	for i, name := range names {
		reads[i] = input.Read{Kind: kind, Name: name}
	}
	return reads
}
