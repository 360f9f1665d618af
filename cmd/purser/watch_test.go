//go:build unix

package main

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/purser-dev/purser/internal/proc/proctest"
)

// watch starts a watch that prints to the file log.
func (s *sandbox) watch() *process {
	log, err := os.Create(s.path("log"))
	s.check(err)
	defer log.Close()
	p := s.command("purser", "compile", "--watch")
	p.Stdout, p.Stderr = log, log
	s.check(p.Start())
	s.t.Cleanup(func() { p.wait() })
	return p
}

func (s *sandbox) expect(file, text string) {
	s.t.Helper()
	s.await(text+" in "+file, func() bool { return strings.Contains(s.read(file), text) })
}

func TestWatchFollowsChangesAndSurvivesErrors(t *testing.T) {
	s := newSandbox(t, map[string]string{
		"inventory/targets/app.yml": jsonnetTarget, "main.jsonnet": `{a: import 'a.libsonnet'}`, "lib/a.libsonnet": `'one'`,
	})
	p := s.watch()
	s.expect("compiled/app/a", "one")
	s.write("lib/a.libsonnet", `'two'`)
	s.expect("compiled/app/a", "two")
	s.write("a.libsonnet", `error 'hides the other'`)
	s.expect("log", "hides the other")
	s.write("a.libsonnet", `'three'`)
	s.expect("compiled/app/a", "three")
	s.await("the compile's end", func() bool { return strings.HasSuffix(s.read("log"), "to stop\n") })
	s.check(os.RemoveAll(s.path("compiled")))
	s.expect("compiled/app/a", "three")
	s.write("inventory/targets/added.yml", jsonnetTarget)
	s.expect("compiled/added/a", "three")
	s.write(".kapitan", "compile: {indent: wide}")
	s.expect("log", "compile.indent")
	s.write(".kapitan", "compile: {output-path: out}")
	s.expect("out/compiled/app/a", "three")
	s.check(p.Process.Signal(syscall.SIGINT))
	if code := p.wait(); code != 130 {
		t.Errorf("exit %d", code)
	}
	s.wantSame(s.temp, nil)
}

func TestWatchIsNotWokenByItsOwnSteps(t *testing.T) {
	s := newSandbox(t, map[string]string{
		"inventory/targets/app.yml": `parameters: {kapitan: {compile: [
  {input_type: external, input_paths: [make.sh], output_path: .},
  {input_type: copy, input_paths: [made], output_path: .},
  {input_type: remove, input_paths: [made], output_path: .}]}}`,
		"make.sh": "#!/bin/sh\necho one > made",
	})
	s.check(os.Chmod(s.path("make.sh"), 0o755))
	s.watch()
	compiles := func() int { return strings.Count(s.read("log"), "watching for changes") }
	s.await("the second compile", func() bool { return compiles() >= 2 })
	time.Sleep(time.Second)
	if compiles() != 2 {
		t.Fatalf("it does not come to rest:\n%s", s.read("log"))
	}
	s.write("make.sh", "#!/bin/sh\necho two > made")
	s.expect("compiled/app/made", "two")
}

func TestWatchSeesAKadetComponent(t *testing.T) {
	proctest.Need(t, "python3")
	s := newSandbox(t, map[string]string{
		"inventory/targets/app.yml": `parameters: {kapitan: {compile: [{input_type: kadet, input_paths: [web], output_path: .}]}}`,
		"web/__init__.py":           "def main(): return {'a': ['one']}",
	})
	s.watch()
	s.expect("compiled/app/a.yaml", "one")
	s.write("web/__init__.py", "def main(): return {'a': ['two']}")
	s.expect("compiled/app/a.yaml", "two")
}
