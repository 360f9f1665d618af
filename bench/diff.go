package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/purser-dev/purser/bench/fleet"
)

// diff times the review of an edit to one target, in a checkout that has been compiled.
func (b *bench) diff() error {
	dir := filepath.Join(b.scratch, "diff")
	if err := fleet.Write(dir, 2000, fleet.DefaultSeed); err != nil {
		return err
	}
	for _, args := range [][]string{{"init"}, {"add", "."}, {"commit", "--no-gpg-sign", "-m", "fleet"}} {
		git := exec.CommandContext(b.ctx, "git", append([]string{"-C", dir, "-c", "user.name=bench", "-c", "user.email=bench@example.com"}, args...)...)
		if output, err := git.CombinedOutput(); err != nil {
			return fmt.Errorf("git %s: %w\n%s", args[0], err, output)
		}
	}
	path := filepath.Join(dir, "inventory", "targets", "t0007.yml")
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	writer := func(content []byte) func() error { return func() error { return os.WriteFile(path, content, 0o644) } }
	compile := []string{b.purser, "compile"}
	if err := b.runOnce(&job{dir: dir, command: compile, cold: true}); err != nil {
		return err
	}
	unchanged := &job{name: "2,000 targets, unchanged", dir: dir, command: compile, before: writer(text)}
	edited := &job{name: "diff after an edit to 1 of 2,000", dir: dir, command: []string{b.purser, "diff"}, exit: 1,
		before: writer(append(text, "  namespace: edited\n"...))}
	if err := b.measure(unchanged, edited); err != nil {
		return err
	}
	b.report([]*job{unchanged, edited}, []goal{
		atMost("diff: wall, against an unchanged compile", ratio(edited.wall, unchanged.wall), 3, "x"),
		atMost("diff: CPU, against an unchanged compile", ratio(edited.cpu, unchanged.cpu), 3, "x"),
	})
	return nil
}
