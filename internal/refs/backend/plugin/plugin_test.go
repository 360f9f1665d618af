package plugin_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
	"github.com/purser-dev/purser/internal/refs/backend/plugin"
	"github.com/purser-dev/purser/pkg/refs"
)

func install(t *testing.T, script string) refs.Keeper {
	t.Helper()
	dir := filepath.Dir(bt.WriteFile(t, "purser-ref-box", []byte("#!/bin/sh\n"+script+"\n")))
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	keeper, found := plugin.Finder(bt.Vars{}.Env())("box")
	if !found {
		t.Fatal("the plugin was not found")
	}
	return keeper
}

func TestThePathIsOneArgument(t *testing.T) {
	got, err := install(t, `printf '%s|' "$@"; echo ignored >&2`).Get(t.Context(), "a b;$c")
	if string(got) != "get|a b;$c|" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestOnlyExit3MeansNoSuchRef(t *testing.T) {
	for status, absent := range map[string]bool{"3": true, "1": false} {
		if _, err := install(t, "exit "+status).Get(t.Context(), "a"); err == nil || errors.Is(err, refs.ErrNotFound) != absent {
			t.Errorf("exit %s: %v", status, err)
		}
	}
}

func TestAFailureShowsStandardErrorButNoSecret(t *testing.T) {
	_, err := install(t, "echo "+bt.Marker+"; echo locked >&2; exit 1").Get(t.Context(), "a")
	bt.WantError(t, err, "purser-ref-box get failed", "locked")
}

func TestATypeWithoutAProgram(t *testing.T) {
	if _, found := plugin.Finder(bt.Vars{}.Env())("absent"); found {
		t.Error("found a plugin")
	}
}
