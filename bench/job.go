package main

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/purser-dev/purser/bench/fleet"
)

// A job is a command, and what each of its runs cost.
type job struct {
	name    string
	dir     string
	command []string
	cold    bool         // it starts without compiled/ and without a cache
	once    bool         // it is too slow to repeat
	before  func() error // runs before each timed run; may be nil
	exit    int          // the code that it must exit with
	digest  string       // what compiled/ must be afterwards, if known

	wall, cpu, memory []float64 // in seconds and bytes
	printed           string    // a digest of the standard output, less blank lines at the end
}

// measure runs the jobs in turn, round after round, so that a busy spell on the machine slows them all.
func (b *bench) measure(jobs ...*job) error {
	for round := range b.runs {
		fmt.Fprintf(os.Stderr, "round %d of %d\n", round+1, b.runs)
		for _, j := range jobs {
			if j.once && round > 0 {
				continue
			}
			if err := b.runOnce(j); err != nil {
				return fmt.Errorf("%s: %w", j.name, err)
			}
		}
	}
	return nil
}

func (b *bench) runOnce(j *job) error {
	cache, compiled := filepath.Join(b.scratch, "cache"), filepath.Join(j.dir, "compiled")
	if j.cold {
		if err := errors.Join(os.RemoveAll(cache), os.RemoveAll(compiled)); err != nil {
			return err
		}
	}
	if j.before != nil {
		if err := j.before(); err != nil {
			return err
		}
	}
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(b.ctx, j.command[0], j.command[1:]...)
	command.Dir, command.Stdout, command.Stderr = j.dir, &stdout, &stderr
	if j.command[0] == b.purser {
		// One of these is the user's cache folder on each system.
		command.Env = append(command.Environ(), "XDG_CACHE_HOME="+cache, "HOME="+cache, "LocalAppData="+cache)
	}
	start := time.Now()
	if err := command.Run(); command.ProcessState.ExitCode() != j.exit {
		return fmt.Errorf("%w\n%s", cmp.Or(err, errors.New("it finds no difference")), strings.TrimSpace(stderr.String()))
	}
	state := command.ProcessState
	j.wall = append(j.wall, time.Since(start).Seconds())
	j.cpu = append(j.cpu, (state.UserTime() + state.SystemTime()).Seconds())
	j.memory = append(j.memory, peakMemory(state))
	j.printed = fmt.Sprintf("%x", sha256.Sum256(bytes.TrimRight(stdout.Bytes(), "\n")))
	if j.digest == "" {
		return nil
	}
	got, err := fleet.Digest(compiled)
	if err == nil && got != j.digest {
		err = fmt.Errorf("compiled/ has the digest %s, want %s", got, j.digest)
	}
	return err
}

func median(samples []float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
