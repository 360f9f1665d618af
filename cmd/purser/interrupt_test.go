//go:build unix

package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func eachSignal(t *testing.T, test func(*testing.T, syscall.Signal)) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) { test(t, signal) })
	}
}

func TestSignalDuringEvaluation(t *testing.T) {
	eachSignal(t, func(t *testing.T, signal syscall.Signal) {
		s := newSandbox(t, map[string]string{
			"inventory/targets/app.yml": jsonnetTarget + "      - {input_type: jsonnet, input_paths: [slow.jsonnet], output_path: .}\n",
			"main.jsonnet":              `{password: '?{base64:password}'}`,
			"slow.jsonnet":              `{}`,
			"refs/password":             "data: aHVudGVyMg==\n",
		})
		s.run("compile")
		s.write("slow.jsonnet", `local f(n) = if n == 0 then 1 else f(n - 1) + f(n - 1); {a: f(60)}`)
		before := s.snapshot(s.dir)

		p := s.start("compile", "--reveal")
		s.await("the staged secret", func() bool { return strings.Contains(fmt.Sprint(s.snapshot(s.temp)), "hunter2") })
		s.check(p.Process.Signal(signal))
		code := p.wait()
		s.wantSame(s.dir, before)
		if signal == syscall.SIGKILL {
			s.await("the janitor", func() bool { return len(s.snapshot(s.temp)) == 0 })
		} else if code != 128+int(signal) || !strings.Contains(p.output.String(), "stopped by a signal") {
			t.Errorf("exit %d\n%s", code, &p.output)
		}
		s.wantSame(s.temp, nil)
	})
}

func TestClosedPipeLeavesNothingBehind(t *testing.T) {
	s := newSandbox(t, map[string]string{
		"inventory/targets/app.yml": jsonnetTarget,
		"main.jsonnet":              `{password: '?{base64:password}'}`,
		"refs/password":             "data: aHVudGVyMg==\n",
	})
	reader, writer, err := os.Pipe()
	s.check(err)
	s.check(reader.Close())
	defer writer.Close()
	p := s.command("purser", "compile", "--reveal", "-v")
	p.Stderr = writer
	s.check(p.Start())
	if code := p.wait(); code != 128+int(syscall.SIGPIPE) {
		t.Errorf("exit %d", code)
	}
	s.wantSame(s.temp, nil)
}

func TestSignalStopsPrograms(t *testing.T) {
	s := newSandbox(t, map[string]string{
		"inventory/targets/app.yml": `parameters: {kapitan: {compile: [{input_type: external, input_paths: [/bin/sh], args: [wait.sh], output_path: .}]}}`,
		"wait.sh":                   "echo $$ > pid.new; mv pid.new pid; exec sleep 600",
	})
	p := s.start("compile")
	s.await("the program", func() bool { return s.read("pid") != "" })
	s.check(p.Process.Signal(syscall.SIGTERM))
	if code := p.wait(); code != 143 {
		t.Errorf("exit %d\n%s", code, &p.output)
	}
	pid, err := strconv.Atoi(strings.TrimSpace(s.read("pid")))
	s.check(err)
	s.await("the program's end", func() bool {
		state, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		return syscall.Kill(pid, 0) != nil || strings.Contains(string(state), ") Z ")
	})
	s.wantSame(s.temp, nil)
}

func manyFiles(text string) string {
	return fmt.Sprintf(`local text = std.repeat('%s', 500); {['f' + (1000 + i)]: text for i in std.range(0, 999)}`, text)
}

func TestSignalDuringPublishing(t *testing.T) {
	eachSignal(t, func(t *testing.T, signal syscall.Signal) {
		for _, across := range []bool{false, true} {
			t.Run(fmt.Sprint("across file systems=", across), func(t *testing.T) { interruptPublishing(t, signal, across) })
		}
	})
}

func interruptPublishing(t *testing.T, signal syscall.Signal, across bool) {
	s := newSandbox(t, map[string]string{"inventory/targets/app.yml": jsonnetTarget, "main.jsonnet": manyFiles("new")})
	if across {
		s.temp = s.onAnotherFileSystem()
	}
	s.run("compile")
	fresh := s.snapshot(s.path("compiled"))
	s.write("main.jsonnet", manyFiles("old"))
	s.run("compile")
	old := s.snapshot(s.path("compiled"))
	s.write("main.jsonnet", manyFiles("new"))

	p := s.start("compile")
	s.await("publishing", func() bool {
		_, err := os.Stat(s.path("compiled/.purser-publishing/new-1"))
		return err == nil || s.read("compiled/app/f1000") == fresh["app/f1000"]
	})
	_ = p.Process.Signal(signal) // it may have finished
	p.wait()

	now := s.snapshot(s.path("compiled"))
	want := fresh
	if now["app/f1000"] == old["app/f1000"] {
		want = old
	}
	for name := range old {
		if now[name] != want[name] {
			t.Fatalf("%s is not of the same compile as the first file: %.40q", name, now[name])
		}
	}
	if signal == syscall.SIGKILL {
		s.run("compile")
		want = fresh
	}
	s.wantSame(s.path("compiled"), want)
	s.wantSame(s.temp, nil)
}

func TestCrashInsideJsonnetLeavesOutputAlone(t *testing.T) {
	s := newSandbox(t, map[string]string{"inventory/targets/app.yml": jsonnetTarget, "main.jsonnet": `{a: 'old'}`})
	s.run("compile")
	s.write("main.jsonnet", `local a = {x: a}; {a: std.toString(a == a)}`)
	before := s.snapshot(s.dir)
	if p := s.start("compile"); p.wait() == 0 {
		t.Fatalf("it succeeded:\n%s", &p.output)
	}
	s.wantSame(s.dir, before)
	s.write("main.jsonnet", `{a: 'new'}`)
	s.run("compile")
	s.wantSame(s.temp, nil)
}

func TestSignalDuringRotation(t *testing.T) {
	s := newSandbox(t, map[string]string{
		"inventory/targets/app.yml": jsonnetTarget,
		"main.jsonnet":              `{key: '?{base64:key||rsa:16384}'}`,
		"refs/key":                  "data: aHVudGVyMg==\n",
	})
	before := s.snapshot(s.dir)
	p := s.start("refs", "--rotate", "key")
	time.Sleep(time.Second) // the key takes far longer, and an earlier signal must give the same words
	s.check(p.Process.Signal(syscall.SIGINT))
	if code, said := p.wait(), p.output.String(); code != 130 || !strings.Contains(said, "stopped by a signal") || strings.Contains(said, "canceled") {
		t.Errorf("exit %d\n%s", code, said)
	}
	s.wantSame(s.dir, before)
}
