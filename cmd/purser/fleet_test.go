package main

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/purser-dev/purser/bench/fleet"
	"github.com/purser-dev/purser/internal/cli"
)

func TestFleetCompilesToKapitansBytes(t *testing.T) {
	dir, home := t.TempDir(), t.TempDir()
	if err := fleet.Write(dir, 200, fleet.DefaultSeed); err != nil {
		t.Fatal(err)
	}
	compile := exec.Command("purser", "compile") // TestMain has put this program first on PATH
	compile.Dir, compile.Env = dir, []string{"HOME=" + home, "LocalAppData=" + home, "TMPDIR=" + home, "TMP=" + home}
	if out, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if got, err := fleet.Digest(filepath.Join(dir, "compiled")); err != nil || got != fleet.KapitanDigest {
		t.Errorf("compiled/ has the digest %s, want %s (%v)", got, fleet.KapitanDigest, err)
	}
}

// BenchmarkFleet is the cold compile of `make bench` inside one process, for -cpuprofile and -memprofile.
func BenchmarkFleet(b *testing.B) {
	dir, cache := b.TempDir(), b.TempDir()
	if err := fleet.Write(dir, 200, fleet.DefaultSeed); err != nil {
		b.Fatal(err)
	}
	b.Chdir(dir)
	b.Setenv("HOME", cache)
	b.Setenv("XDG_CACHE_HOME", cache)
	b.ReportAllocs()
	for b.Loop() {
		var messages strings.Builder
		if cli.Run(b.Context(), []string{"compile"}, cli.Streams{Out: io.Discard, Err: &messages}) != 0 {
			b.Fatal(messages.String())
		}
		b.StopTimer()
		if err := errors.Join(os.RemoveAll("compiled"), os.RemoveAll(cache)); err != nil {
			b.Fatal(err)
		}
		b.StartTimer()
	}
}
