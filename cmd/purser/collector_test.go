package main

import (
	"os/exec"
	"strings"
	"testing"
)

func TestLibrariesStartWithoutACollection(t *testing.T) {
	version := exec.Command("purser", "--version") // TestMain has put this program first on PATH
	version.Env = []string{"GODEBUG=gctrace=1", "GORACE=atexit_sleep_ms=0"}
	out, err := version.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for line := range strings.Lines(string(out)) {
		if strings.HasPrefix(line, "gc ") {
			t.Error(line)
		}
	}
}
