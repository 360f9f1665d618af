package main

import (
	"testing"

	"github.com/purser-dev/purser/internal/review/validate/builtin"
)

func TestTheEmbeddedSchemasAreWhatTheGeneratorGives(t *testing.T) {
	want, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	if got, err := builtin.Text(); err != nil || got != want {
		t.Errorf("run go generate in this folder (%v)", err)
	}
}
