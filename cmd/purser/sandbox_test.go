//go:build unix

package main

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// A sandbox is a project with its own temporary and cache folders, for tests that run the real program.
type sandbox struct {
	t                *testing.T
	dir, temp, cache string
}

func newSandbox(t *testing.T, files map[string]string) *sandbox {
	t.Parallel()
	s := &sandbox{t: t, dir: t.TempDir(), temp: t.TempDir(), cache: t.TempDir()}
	for name, text := range files {
		s.write(name, text)
	}
	return s
}

func (s *sandbox) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *sandbox) path(name string) string { return filepath.Join(s.dir, name) }

func (s *sandbox) write(name, text string) {
	s.t.Helper()
	s.check(os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	s.check(os.WriteFile(s.path(name), []byte(text), 0o644))
}

// A process is a program that was started, and what it has printed.
type process struct {
	*exec.Cmd
	output bytes.Buffer
}

func (s *sandbox) command(program string, args ...string) *process {
	p := &process{Cmd: exec.CommandContext(s.t.Context(), program, args...)}
	p.Dir, p.Stdout, p.Stderr, p.WaitDelay = s.dir, &p.output, &p.output, time.Second
	p.Env = append(os.Environ(), "TMPDIR="+s.temp, "HOME="+s.cache, "XDG_CACHE_HOME="+s.cache)
	return p
}

func (s *sandbox) start(args ...string) *process {
	s.t.Helper()
	p := s.command("purser", args...)
	s.check(p.Start())
	return p
}

// wait returns the exit code, which is -1 if a signal killed the process.
func (p *process) wait() int {
	_ = p.Wait() // the code tells
	return p.ProcessState.ExitCode()
}

// run fails the test unless purser succeeds, and returns what it printed.
func (s *sandbox) run(args ...string) string {
	s.t.Helper()
	p := s.start(args...)
	if code := p.wait(); code != 0 {
		s.t.Fatalf("purser %v: exit %d\n%s", args, code, &p.output)
	}
	return p.output.String()
}

func (s *sandbox) await(what string, ready func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !ready(); time.Sleep(100 * time.Microsecond) {
		if time.Now().After(deadline) {
			s.t.Fatal("gave up waiting for", what)
		}
	}
}

func (s *sandbox) read(name string) string {
	data, _ := os.ReadFile(s.path(name)) // a missing file is empty
	return string(data)
}

// snapshot returns the content of each file below dir, and "folder" for each folder.
func (s *sandbox) snapshot(dir string) map[string]string {
	s.t.Helper()
	all := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		data := []byte("folder")
		if !entry.IsDir() {
			data, err = os.ReadFile(filepath.Join(dir, name))
		}
		all[name] = string(data)
		return err
	})
	if !errors.Is(err, fs.ErrNotExist) {
		s.check(err)
	}
	return all
}

func (s *sandbox) wantSame(dir string, want map[string]string) {
	s.t.Helper()
	got := s.snapshot(dir)
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want))) {
		if got[name] != want[name] {
			s.t.Fatalf("%s in %s is %.60q, want %.60q", name, dir, got[name], want[name])
		}
	}
}

// onAnotherFileSystem returns an empty folder from which no rename reaches the sandbox, where the system has one.
func (s *sandbox) onAnotherFileSystem() string {
	dir, err := os.MkdirTemp("/dev/shm", "purser-test")
	if err != nil {
		return s.t.TempDir()
	}
	s.t.Cleanup(func() { s.check(os.RemoveAll(dir)) })
	return dir
}

const jsonnetTarget = `parameters:
  kapitan:
    compile:
      - {input_type: jsonnet, input_paths: [main.jsonnet], output_path: ., output_type: plain}
`
