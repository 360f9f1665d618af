package proctest

import (
	_ "embed"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
)

var pythonForKadet = sync.OnceValue(func() string {
	const probe = "import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, ['box', 'pydantic', 'typeguard', 'yaml'])))"
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		if program := filepath.Join(folder, "python3"); exec.Command(program, "-I", "-c", probe).Run() == nil {
			return program
		}
	}
	return ""
})

//go:embed testdata/kadet.py
var kadetStandIn []byte

// KadetNeeds is what PythonForKadet looks for.
const KadetNeeds = "a python3 with python-box, pydantic, typeguard and PyYAML"

// PythonForKadet returns the first python3 on PATH that has kadet's libraries, or "".
func PythonForKadet() string { return pythonForKadet() }

// WriteKadet writes the tests' stand-in for kadet into dir, for PYTHONPATH to name.
func WriteKadet(dir string) error {
	return errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, "kadet.py"), kadetStandIn, 0o644))
}
