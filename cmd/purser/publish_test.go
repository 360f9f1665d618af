//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/purser-dev/purser/internal/proc/proctest"
)

func (s *sandbox) wantFailure(p *process, cause string) {
	s.t.Helper()
	s.check(p.Start())
	if code := p.wait(); code != 1 || !strings.Contains(p.output.String(), cause) {
		s.t.Fatalf("exit %d, want 1 and %q:\n%s", code, cause, &p.output)
	}
}

func TestWriteThatFailsHalfWay(t *testing.T) {
	s := newSandbox(t, map[string]string{"inventory/targets/app.yml": jsonnetTarget, "main.jsonnet": `{a: 'old', b: 'old'}`})
	s.run("compile")
	s.write("main.jsonnet", `{a: 'new', b: std.repeat('x', 100000)}`)
	before := s.snapshot(s.dir)
	s.wantFailure(s.command("sh", "-c", "ulimit -f 16 && exec purser compile"), "cannot write compiled/app/b: file too large")
	s.wantSame(s.dir, before)
	s.wantSame(s.temp, nil)
}

// unprivileged returns a purser that permissions apply to, and that owns the sandbox.
func (s *sandbox) unprivileged(args ...string) *process {
	if os.Geteuid() != 0 {
		return s.command("purser", args...)
	}
	const nobody = 65534
	program, err := exec.LookPath("purser")
	s.check(err)
	data, err := os.ReadFile(program)
	s.check(err)
	program = filepath.Join(s.t.TempDir(), "purser")
	syscall.ForkLock.RLock() // a child that inherited the open file would make it "busy"
	err = os.WriteFile(program, data, 0o755)
	syscall.ForkLock.RUnlock()
	s.check(err)
	s.check(filepath.WalkDir(filepath.Dir(s.dir), func(path string, _ fs.DirEntry, _ error) error { return os.Lchown(path, nobody, nobody) }))
	p := s.command(program, args...)
	p.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	return p
}

func TestOutputThatCannotBeWritten(t *testing.T) {
	for _, folder := range []string{"compiled", "compiled/app/z"} {
		t.Run(folder, func(t *testing.T) {
			s := newSandbox(t, map[string]string{
				"inventory/targets/app.yml": jsonnetTarget,
				"main.jsonnet":              `{a: 'old', gone: 'old', kind: 'a file', 'z/last': 'old'}`,
			})
			s.run("compile")
			s.write("main.jsonnet", `{a: 'new', 'added/b': 'new', 'kind/now': 'a folder', 'z/last': 'new'}`)
			before := s.snapshot(s.dir)
			s.check(os.Chmod(s.path(folder), 0o555))
			defer func() { s.check(os.Chmod(s.path(folder), 0o755)) }()
			s.wantFailure(s.unprivileged("compile"), "permission denied")
			s.wantSame(s.dir, before)
			s.wantSame(s.temp, nil)
		})
	}
}

func TestOutputFolderIsALink(t *testing.T) {
	s := newSandbox(t, map[string]string{"inventory/targets/app.yml": jsonnetTarget, "main.jsonnet": `{a: 'old', gone: 'old'}`})
	elsewhere := s.onAnotherFileSystem()
	s.check(os.Symlink(elsewhere, s.path("compiled")))
	s.run("compile")
	s.write("main.jsonnet", `{a: 'new'}`)
	s.run("compile")
	s.wantSame(elsewhere, map[string]string{"app": "folder", "app/a": "new"})
}

// The mount exists only in the shell's own namespace.
func TestOutputFolderIsAMountPointThatFills(t *testing.T) {
	s := newSandbox(t, map[string]string{
		"inventory/targets/app.yml": jsonnetTarget, "compiled/.keep": "",
		"main.jsonnet": `{a: 'old'}`, "big.jsonnet": `{a: 'new', b: std.repeat('x', 300000)}`,
	})
	if s.command("unshare", "-rm", "true").Run() != nil {
		proctest.Missing(t, "an unshare that may mount")
	}
	s.wantFailure(s.command("unshare", "-rm", "sh", "-ec", `
		mount -t tmpfs -o size=128k none compiled
		purser compile
		cp big.jsonnet main.jsonnet
		trap 'find compiled -type f | xargs grep -H . > left' EXIT
		purser compile`), "cannot write compiled/app/b: no space left on device")
	if left := s.read("left"); left != "compiled/app/a:old\n" {
		t.Errorf("compiled/ holds %q", left)
	}
}

func TestUnchangedFileIsNotTouched(t *testing.T) {
	s := newSandbox(t, map[string]string{"inventory/targets/app.yml": jsonnetTarget, "main.jsonnet": `{a: 'same', b: 'old'}`})
	s.run("compile")
	before, err := os.Stat(s.path("compiled/app/a"))
	s.check(err)
	s.write("main.jsonnet", `{a: 'same', b: 'new'}`)
	s.run("compile")
	after, err := os.Stat(s.path("compiled/app/a"))
	s.check(err)
	if !os.SameFile(before, after) || !before.ModTime().Equal(after.ModTime()) || s.read("compiled/app/b") != "new" {
		t.Error("a was written again, or b was not")
	}
}

func TestFourCompilesAtOnce(t *testing.T) {
	selections := map[string][][]string{
		"same":      {nil, nil, nil, nil},
		"different": {{"-t", "a"}, {"-t", "b"}, {"-t", "c"}, {"-t", "d"}},
	}
	for name, runs := range selections {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t, map[string]string{
				"main.jsonnet": `{out: std.join(' ', ['?{base64:shared/k%d||random}' % i for i in std.range(1, 20)])}`,
			})
			targets := []string{"a", "b", "c", "d"}
			for _, target := range targets {
				s.write("inventory/targets/"+target+".yml", jsonnetTarget)
			}
			var started []*process
			for _, args := range runs {
				started = append(started, s.start(append([]string{"compile"}, args...)...))
			}
			for _, p := range started {
				if code := p.wait(); code != 0 {
					t.Fatalf("exit %d\n%s", code, &p.output)
				}
			}
			first := s.run("refs", "--reveal", "-f", "compiled/a/out")
			for _, target := range targets {
				if got := s.run("refs", "--reveal", "-f", fmt.Sprintf("compiled/%s/out", target)); got != first || len(got) != 20*44-1 {
					t.Errorf("%s reveals %q, and a reveals %q", target, got, first)
				}
			}
			if files := s.snapshot(s.path("refs/shared")); len(files) != 20 {
				t.Errorf("refs/shared holds %d files", len(files))
			}
			s.wantSame(s.temp, nil)
		})
	}
}

func TestRevealedSecretsAreOwnerOnlyAndStayOutOfTheCache(t *testing.T) {
	s := newSandbox(t, map[string]string{
		"inventory/targets/app.yml": jsonnetTarget + `      - {input_type: jsonnet, input_paths: [computed.jsonnet], output_path: ., output_type: plain}
      - {input_type: jsonnet, input_paths: [second-hand.jsonnet], output_path: ., output_type: plain}
      - {input_type: copy, input_paths: [compiled/app/direct], output_path: copied}
      - {input_type: external, input_paths: [/bin/sh], output_path: ., args: [-c, "'cat $0/direct > $0/piped'", '\${compiled_target_dir}']}
`,
		"inventory/targets/env.yml":  strings.ReplaceAll(jsonnetTarget, "main", "env"),
		"inventory/targets/path.yml": strings.ReplaceAll(jsonnetTarget, "main", "path"),
		"path.jsonnet":               `{a: std.toString(std.native('file_exists')((import 'lib/purser.libsonnet').reveal('?{env:name}')))}`,
		"main.jsonnet":               `{direct: '?{base64:password}', public: 'hello'}`,
		"computed.jsonnet":           `{computed: std.md5((import 'lib/purser.libsonnet').reveal('?{base64:password}'))}`,
		"second-hand.jsonnet":        `{read: importstr 'compiled/app/direct'}`,
		"env.jsonnet":                `{'?{env:name}': '?{env:name}'}`,
		"refs/password":              "data: aHVudGVyMg==\n",
		".env":                       "KAPITAN_VAR_name=marmalade\n",
	})
	compile := func(flag string) string {
		p := s.command("sh", "-c", "umask 022 && exec purser compile "+flag)
		if err := p.Run(); err != nil {
			t.Fatalf("%v\n%s", err, &p.output)
		}
		return p.output.String()
	}
	compile("--no-reveal")
	compile("--reveal")
	modes := map[string]fs.FileMode{
		"app/direct": 0o600, "app/computed": 0o600, "app/read": 0o600, "app/copied/direct": 0o600, "app/piped": 0o600,
		"app/public": 0o644, "env/marmalade": 0o644,
	}
	for name, want := range modes {
		info, err := os.Stat(s.path("compiled/" + name))
		s.check(err)
		if info.Mode() != want {
			t.Errorf("%s has mode %v, want %v", name, info.Mode(), want)
		}
	}
	if output := compile("--reveal -v"); !strings.Contains(output, "env: skipped") {
		t.Errorf("the cache holds no record:\n%s", output)
	}
	if cache := fmt.Sprint(s.snapshot(s.cache)); strings.Contains(cache, "hunter2") || strings.Contains(cache, "marmalade") {
		t.Errorf("the cache holds a value: %q", cache)
	}
}
