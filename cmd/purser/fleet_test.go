package main

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/purser-dev/purser/bench/fleet"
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
