// Package proctest decides what a test does when a program that it needs is missing.
package proctest

import (
	"os"
	"os/exec"
	"testing"
)

// InCI reports whether tests must not skip.
func InCI() bool { return os.Getenv("CI") != "" }

// Need returns the path of program. Without it the test is skipped, or fails in CI.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, program)
	}
	return path
}

// Missing skips the test for lack of what, or fails it in CI.
func Missing(t testing.TB, what string) {
	t.Helper()
	if InCI() {
		t.Fatalf("%s is not installed, and no test may skip in CI", what)
	}
	t.Skipf("%s is not installed", what)
}
