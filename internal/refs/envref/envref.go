// Package envref finds the values of env refs: in the process, the env files and the stored default.
package envref

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/refs/dotenv"
	"github.com/purser-dev/purser/pkg/diag"
)

const (
	prefix      = "KAPITAN_VAR_"
	defaultFile = ".env"
)

// spellings returns the variables that name a whole path, then those that name its last part. The strongest is first.
func spellings(refPath string) [][]string {
	refPath = path.Clean(refPath)
	of := func(name string) []string {
		name, portable := prefix+name, prefix+exportable(name)
		if portable == name {
			return slices.Compact([]string{name, strings.ToUpper(name)})
		}
		return slices.Compact([]string{name, strings.ToUpper(name), portable, strings.ToUpper(portable)})
	}
	if !strings.Contains(refPath, "/") {
		return [][]string{of(refPath)}
	}
	return [][]string{of(strings.ReplaceAll(refPath, "/", "_")), of(path.Base(refPath))}
}

func exportable(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '.' || r == '/' {
			return '_'
		}
		return r
	}, name)
}

// Variable returns the name to tell a user: the shortest that a shell can export.
func Variable(refPath string) string { return prefix + exportable(path.Base(refPath)) }

// PathVariable is Variable for the whole path.
func PathVariable(refPath string) string { return prefix + exportable(path.Clean(refPath)) }

// Sources are the places where one run looks. It is safe for concurrent use.
type Sources struct {
	Dir       string   // where relative file names start
	Files     []string // .env, if it exists, when there are none
	LookupEnv func(string) (string, bool)
	Strict    bool // a stored default and an empty value count as no value

	parsed sync.Map // fileContent to *envFile; keyed by content, so it is always valid

	readPipes sync.Once
	piped     map[string][]byte // by file name
}

type fileContent struct{ name, text string }

type envFile struct {
	name     string
	values   map[string]string
	warnings []*diag.Diagnostic
}

// FileNames returns the env files, which need not exist.
func (s *Sources) FileNames() []string {
	if len(s.Files) == 0 {
		return []string{defaultFile}
	}
	return s.Files
}

func (s *Sources) abs(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.Dir, name)
}

// pipes returns the content of the env files that are pipes, such as <(sops -d prod.env). A second read would find them empty.
func (s *Sources) pipes() map[string][]byte {
	s.readPipes.Do(func() {
		s.piped = map[string][]byte{}
		for _, name := range s.FileNames() {
			if info, err := os.Stat(s.abs(name)); err != nil || info.Mode()&fs.ModeNamedPipe == 0 {
				continue
			}
			if data, err := os.ReadFile(s.abs(name)); err == nil {
				s.piped[name] = data
			}
		}
	})
	return s.piped
}

// Digest stands for what no file records about a ref: the process's environment, and env files that are pipes.
func (s *Sources) Digest(refPath string) [sha256.Size]byte {
	var answers []byte
	for _, name := range slices.Concat(spellings(refPath)...) {
		text, set := s.LookupEnv(name)
		answers = fmt.Appendf(answers, "%q %t %q\n", name, set, text)
	}
	for _, name := range s.FileNames() {
		answers = fmt.Appendf(answers, "%q\n", s.pipes()[name])
	}
	return sha256.Sum256(answers)
}

// Load reads the env files through readFile, which gets absolute paths.
func (s *Sources) Load(readFile func(string) ([]byte, error)) (*Environment, error) {
	env := &Environment{sources: s}
	for _, name := range s.FileNames() {
		var err error
		data, piped := s.pipes()[name]
		if !piped {
			data, err = readFile(s.abs(name))
		}
		if err != nil {
			if len(s.Files) == 0 && (errors.Is(err, fs.ErrNotExist) || isFolder(s.abs(name))) {
				continue
			}
			// Without a position, each target would blame its own output file.
			return nil, diag.Errorf(diag.Pos{File: name}, "cannot read the env file %s: %w", name, files.Cause(err)).
				WithHint("env files come from --env-file, or env-file in .kapitan; the default is .env, if it exists")
		}
		file, err := s.parse(name, data)
		if err != nil {
			return nil, err
		}
		env.files = append(env.files, file)
		env.Warnings = append(env.Warnings, file.warnings...)
	}
	return env, nil
}

// Values returns those of all variables that an env ref could name.
func (s *Sources) Values() (values []string) {
	for _, setting := range os.Environ() {
		name, _, _ := strings.Cut(setting, "=")
		if value, set := s.LookupEnv(name); set && strings.HasPrefix(name, prefix) {
			values = append(values, value)
		}
	}
	env, err := s.Load(os.ReadFile)
	if err != nil {
		return values // a ref that needs the file reports it
	}
	for _, file := range env.files {
		for name, value := range file.values {
			if strings.HasPrefix(name, prefix) {
				values = append(values, value)
			}
		}
	}
	return values
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func (s *Sources) parse(name string, data []byte) (*envFile, error) {
	key := fileContent{name, string(data)}
	if known, ok := s.parsed.Load(key); ok {
		return known.(*envFile), nil
	}
	settings, err := dotenv.Parse(name, data)
	if err != nil {
		return nil, err
	}
	file := &envFile{name: name, values: map[string]string{}}
	for _, setting := range settings {
		file.values[setting.Name] = setting.Value
		if strings.HasPrefix(setting.Name, prefix) && strings.Contains(setting.Value, "${") {
			warning := diag.Warningf(diag.Pos{File: name, Line: setting.Line}, "${ in this value is kept as written: $ expands nothing in an env file")
			warning.Private = true
			file.warnings = append(file.warnings, warning)
		}
	}
	s.parsed.Store(key, file)
	return file, nil
}

// An Environment is the process's variables and the env files as they were read.
type Environment struct {
	Warnings []*diag.Diagnostic

	sources *Sources
	files   []*envFile
}

// Origin says where a value comes from.
type Origin uint8

// The origins.
const (
	Nowhere Origin = iota
	Process
	File
	Default
)

// An Answer is the outcome of looking for one ref's value.
type Answer struct {
	Value    string
	Origin   Origin
	Variable string // the one that gave the value, or else the one to set
	File     string // the env file, if that is the origin

	path                         string
	strict                       bool
	skippedEmpty, skippedDefault bool
}

// Lookup returns the value of a ref. stored is its default, or nil.
func (e *Environment) Lookup(refPath string, stored *string) Answer {
	answer := Answer{Variable: Variable(refPath), path: refPath, strict: e.sources.Strict}
	for _, names := range spellings(refPath) {
		if e.find(&answer, names) {
			return answer
		}
		if answer.skippedEmpty {
			break // an undefined secret of one environment must not fall back to that of another
		}
	}
	switch {
	case stored == nil:
	case answer.strict:
		answer.skippedDefault = true
	default:
		answer.Value, answer.Origin = *stored, Default
	}
	return answer
}

func (e *Environment) find(answer *Answer, names []string) bool {
	for _, name := range names {
		if text, set := e.sources.LookupEnv(name); set && answer.accept(text, Process, name, "") {
			return true
		}
	}
	for _, file := range slices.Backward(e.files) {
		for _, name := range names {
			if text, set := file.values[name]; set && answer.accept(text, File, name, file.name) {
				return true
			}
		}
	}
	return false
}

func (a *Answer) accept(text string, origin Origin, variable, file string) bool {
	if text == "" && a.strict {
		a.skippedEmpty, a.Variable = true, variable
		return false
	}
	a.Value, a.Origin, a.Variable, a.File = text, origin, variable, file
	return true
}

// Found reports whether the ref has a value.
func (a Answer) Found() bool { return a.Origin != Nowhere }

// Note returns what a user should hear about a value that was found, or nil.
func (a Answer) Note() *diag.Diagnostic {
	switch {
	case a.Origin == Default && a.Value == "":
		return diag.Notef(diag.Pos{}, "?{env:%s} uses its stored default, which is empty: %s is not set", a.path, a.Variable)
	case a.Origin == Default:
		return diag.Notef(diag.Pos{}, "?{env:%s} uses its stored default: %s is not set", a.path, a.Variable)
	case a.Found() && a.Value == "":
		return diag.Notef(diag.Pos{}, "?{env:%s} is empty: %s is set to nothing", a.path, a.Variable)
	}
	return nil
}

// Missing returns the error for a ref with no value. file would hold its default, and writeCommand stores one.
func (a Answer) Missing(file, writeCommand string) *diag.Diagnostic {
	reason := a.Variable + " is not set"
	if a.skippedEmpty {
		reason = a.Variable + " is empty, which --strict-env does not accept"
	}
	hint := fmt.Sprintf("set %s in the environment or an env file", a.Variable)
	if whole := PathVariable(a.path); whole != Variable(a.path) && !a.skippedEmpty {
		hint = fmt.Sprintf("set %s or %s in the environment or an env file", a.Variable, whole)
	}
	switch {
	case a.skippedDefault:
		reason += ", and --strict-env ignores the default in " + file
	case a.strict:
		hint += "; without --strict-env, a default would do: " + writeCommand
	default:
		reason += ", and there is no default in " + file
		hint += ", or store a default: " + writeCommand
	}
	return diag.Newf("?{env:%s} has no value: %s", a.path, reason).WithHint(hint)
}
