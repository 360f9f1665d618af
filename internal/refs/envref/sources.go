package envref

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/refs/dotenv"
	"github.com/purser-dev/purser/pkg/diag"
)

const defaultFile = ".env"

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

// pipes returns the content of the env files that are pipes, such as <(sops -d prod.env). A second read would find them empty.
func (s *Sources) pipes() map[string][]byte {
	s.readPipes.Do(func() {
		s.piped = map[string][]byte{}
		for _, name := range s.FileNames() {
			if info, err := os.Stat(files.Abs(s.Dir, name)); err != nil || info.Mode()&fs.ModeNamedPipe == 0 {
				continue
			}
			if data, err := os.ReadFile(files.Abs(s.Dir, name)); err == nil {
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
			data, err = readFile(files.Abs(s.Dir, name))
		}
		if err != nil {
			if len(s.Files) == 0 && (errors.Is(err, fs.ErrNotExist) || isFolder(files.Abs(s.Dir, name))) {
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

// Values returns those of all variables that an env ref could name. Each source may give a variable another.
func (s *Sources) Values() map[string][]string {
	values := map[string][]string{}
	for _, setting := range os.Environ() {
		name, _, _ := strings.Cut(setting, "=")
		if value, set := s.LookupEnv(name); set && strings.HasPrefix(name, prefix) {
			values[name] = []string{value}
		}
	}
	env, err := s.Load(os.ReadFile)
	if err != nil {
		return values // a ref that needs the file reports it
	}
	for _, file := range env.files {
		for name, value := range file.values {
			if strings.HasPrefix(name, prefix) {
				values[name] = append(values[name], value)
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
