package main

import (
	"fmt"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/purser-dev/purser/internal/proc/proctest"
)

// useKadet gives the rest of a script a Python that has the stand-in for kadet, on kadet's real libraries.
func useKadet(ts *testscript.TestScript, _ bool, _ []string) {
	python, site := proctest.PythonForKadet(), ts.MkAbs(".home/site")
	if python == "" {
		ts.Fatalf("%s is not installed", proctest.KadetNeeds)
	}
	ts.Check(proctest.WriteKadet(site))
	ts.Setenv("PURSER_PYTHON", python)
	ts.Setenv("PYTHONPATH", site)
}

// condition answers [kadet], which says whether usekadet can work.
func condition(name string) (bool, error) {
	if name != "kadet" {
		return false, fmt.Errorf("unknown condition %q", name)
	}
	return proctest.PythonForKadet() != "", nil
}
