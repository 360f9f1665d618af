package lockfile_test

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/compile/fetch/lockfile"
)

// The fixture is never edited: every later release must read it.
func formatOne(t testing.TB) string {
	text, err := os.ReadFile("testdata/format-1.lock")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestFormatOneIsReadWhole(t *testing.T) {
	text := formatOne(t)
	for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), text + "\n---\n"} {
		lock, err := lockfile.Parse([]byte(saved))
		if err != nil {
			t.Fatal(err)
		}
		if written, err := lock.Format(); err != nil || string(written) != text {
			t.Errorf("%v\n%s", err, written)
		}
	}
}

func TestBadLocksAreRefused(t *testing.T) {
	text := formatOne(t)
	cutShort, _, _ := strings.Cut(text, "    resolved:")
	_, entries, _ := strings.Cut(text, "dependencies:\n")
	for bad, want := range map[string]string{
		"version: 2\nsomething: new\n":   "format version 2",
		"version: 2\ndependencies: {}\n": "format version 2",
		"":                               "damaged",
		cutShort:                         "damaged",
		strings.Replace(text, "  - out", "<<<<<<< HEAD\n  - out", 1): "damaged",
		strings.Replace(text, " Chart.yaml", " ../outside", 1):       "damaged",
		strings.Replace(text, "ref:", "reff:", 1):                    "damaged",
		text + entries: "damaged",
	} {
		if _, err := lockfile.Parse([]byte(bad)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q, for:\n%s", err, want, bad)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(formatOne(f))
	f.Fuzz(func(t *testing.T, text string) {
		lock, err := lockfile.Parse([]byte(text))
		if err != nil {
			return
		}
		written, err := lock.Format()
		if again, _ := lockfile.Parse(written); err != nil || !reflect.DeepEqual(again, lock) {
			t.Errorf("%v\n%s", err, written)
		}
	})
}
