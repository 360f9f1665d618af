package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/purser-dev/purser/bench/fleet"
)

// repository times a copy of a real repository, whose dependencies must be in place.
func (b *bench) repository(source string) error {
	ours, theirs := filepath.Join(b.scratch, "repository"), filepath.Join(b.scratch, "repository-for-kapitan")
	if err := errors.Join(os.CopyFS(ours, os.DirFS(source)), os.CopyFS(theirs, os.DirFS(source))); err != nil {
		return err
	}
	edit, err := b.editor(ours)
	if err != nil {
		return err
	}
	compile := []string{b.purser, "compile"}
	var (
		cold      = &job{name: "cold", dir: ours, command: compile, cold: true}
		unchanged = &job{name: "nothing changed", dir: ours, command: compile}
		edited    = &job{name: "one target's file edited", dir: ours, command: compile, before: edit}
	)
	return b.besideKapitan(filepath.Base(source), theirs, []*job{cold, unchanged, edited}, []float64{3, 30, 6})
}

// besideKapitan times the jobs, and if KAPITAN is set, says whether each is that many times as fast as Kapitan in dir.
func (b *bench) besideKapitan(subject, dir string, jobs []*job, speeds []float64) error {
	kapitan, err := b.kapitanFor(dir, jobs)
	if err != nil {
		return err
	}
	if kapitan != nil {
		jobs = append(jobs, kapitan)
	}
	if err := b.measure(jobs...); err != nil {
		return err
	}
	var goals []goal
	if kapitan != nil {
		for i, wanted := range speeds {
			goals = append(goals,
				atLeast(jobs[i].name+": speed, against Kapitan", ratio(kapitan.wall, jobs[i].wall), wanted),
				atLeast(jobs[i].name+": speed by CPU", ratio(kapitan.cpu, jobs[i].cpu), wanted))
		}
		defer fmt.Printf("\nEvery compile of %s wrote Kapitan's bytes.\n", subject)
	}
	b.report(jobs, goals)
	return nil
}

// kapitanFor returns Kapitan's job in dir, or nil if KAPITAN is not set. A first run, which leaves
// Kapitan its bytecode, says what the other jobs must write.
func (b *bench) kapitanFor(dir string, others []*job) (*job, error) {
	command, err := kapitanCommand()
	if command == nil {
		return nil, err
	}
	first := job{name: "Kapitan", dir: dir, command: command, cold: true}
	timed := first
	if err := b.runOnce(&first); err != nil {
		return nil, fmt.Errorf("%s: %w", first.name, err)
	}
	digest, err := fleet.Digest(filepath.Join(dir, "compiled"))
	for _, j := range others {
		j.digest = digest
	}
	return &timed, err
}

var firstParameter = regexp.MustCompile(`(?m)^parameters:\r?\n(?:[ \t]*(?:#.*)?\r?\n)*( +)[^ #]`)

// editor returns a function that adds a parameter to a target's file. The rounds spread evenly over the targets.
func (b *bench) editor(dir string) (func() error, error) {
	var paths []string
	err := filepath.WalkDir(filepath.Join(dir, "inventory", "targets"), func(path string, _ fs.DirEntry, err error) error {
		if text, _ := os.ReadFile(path); firstParameter.Match(text) {
			paths = append(paths, path)
		}
		return err
	})
	if err == nil && len(paths) == 0 {
		err = errors.New("no target's file has a block of parameters to edit")
	}
	round := -1
	return func() error {
		round++
		path := paths[round*len(paths)/b.runs]
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		indent := firstParameter.FindSubmatchIndex(text)[2:]
		return os.WriteFile(path, fmt.Appendf(nil, "%sbench_edit_%d: true\n%s", text[:indent[1]], round, text[indent[0]:]), 0o644)
	}, err
}
