package proc

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"
)

// Attended reports whether someone could answer a program's question, such as one for a passphrase.
func Attended() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

// Helm returns a run of helm, without arguments. path is a helm_path, and may be empty.
func Helm(path string) (Command, error) {
	return Timeout{Variable: "KAPITAN_HELM_TIMEOUT", Default: 30 * time.Second}.Apply(Command{
		Program:     cmp.Or(path, os.Getenv("KAPITAN_HELM_PATH"), "helm"),
		InstallHint: "install Helm (https://helm.sh/docs/intro/install/), or give its path in helm_path or KAPITAN_HELM_PATH",
	})
}

// PythonVariable names the interpreter that the user chose.
const PythonVariable = "PURSER_PYTHON"

// PythonProgram returns that interpreter, or the usual one.
func PythonProgram() string { return cmp.Or(os.Getenv(PythonVariable), "python3") }

// PythonHint says how to get an interpreter. subject is who needs it, with the verb.
func PythonHint(subject string) string {
	return subject + " Python 3.9 or later: install it as python3, or name it in " + PythonVariable
}

// Python returns a run of code that goes on to run the project's own. subject is as for PythonHint.
func Python(program, dir, code, subject string) Command {
	return Command{
		Program: program,
		Args:    []string{"-B", "-u", "-c", code}, // -B: no __pycache__ in the project
		Dir:     dir,
		// A set of strings then has the same order on every run.
		Env:         append(os.Environ(), "PYTHONHASHSEED="+cmp.Or(os.Getenv("PYTHONHASHSEED"), "0")),
		InstallHint: PythonHint(subject),
	}
}

// Git returns a run of git on the repository that dir lies in.
func Git(dir string, args ...string) Command {
	return Command{
		Program: "git", Args: args, Label: "git " + args[0], Dir: dir,
		Env:         slices.DeleteFunc(os.Environ(), namesRepository),
		InstallHint: "install git and put it on PATH",
	}
}

// namesRepository reports whether a variable is one of those that git sets for its hooks.
// Under a pre-commit hook they would turn these commands on the user's own repository.
func namesRepository(variable string) bool {
	switch name, _, _ := strings.Cut(variable, "="); name {
	case "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX",
		"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH":
		return true
	}
	return false
}
