package venv

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/diag"
)

var (
	include = regexp.MustCompile(`^(?:-[rc]|--requirement|--constraint)[=\s]*(.+)`)
	archive = regexp.MustCompile(`^[^-#\s]\S*\.(?:whl|zip|tar\.gz)\b`)
)

// arguments returns the items as pip install takes them.
func (r Requirements) arguments() []string {
	var args []string
	for _, item := range r.Items {
		if item = strings.TrimSpace(item); r.isFile(item) {
			args = append(args, "-r", item)
		} else if option, rest, ok := strings.Cut(item, " "); ok && strings.HasPrefix(item, "-") {
			args = append(args, option, strings.TrimSpace(rest))
		} else {
			args = append(args, item)
		}
	}
	return args
}

// isFile reports whether an item names a requirements file, which need not exist.
func (r Requirements) isFile(item string) bool {
	if strings.HasPrefix(item, "-") || strings.Contains(item, "://") || archive.MatchString(item) {
		return false
	}
	info, err := os.Stat(resolve(r.Dir, item))
	return strings.HasSuffix(item, ".txt") || err == nil && info.Mode().IsRegular() && strings.ContainsAny(item, "./")
}

// eachSource visits the requirements files, those that they include, and the local archives that they name.
func (r Requirements) eachSource(visit func(path string, data []byte)) error {
	var pending, visited []source
	for _, item := range r.Items {
		if item = strings.TrimSpace(item); r.isFile(item) {
			item = "-r " + item
		}
		pending = append(pending, r.named(item, r.Dir)...)
	}
	for ; len(pending) > 0; pending = pending[1:] {
		next := pending[0]
		if slices.Contains(visited, next) {
			continue
		}
		data, err := os.ReadFile(next.path)
		if err != nil {
			return diag.Newf("cannot read %s, which the python-requirements name: %w", next.path, files.Cause(err))
		}
		visited = append(visited, next)
		if visit(next.path, data); next.isList {
			for line := range strings.Lines(string(files.Text(data))) {
				pending = append(pending, r.named(strings.TrimSpace(line), filepath.Dir(next.path))...)
			}
		}
	}
	return nil
}

// A source is a local file that decides what is installed.
type source struct {
	path   string
	isList bool // of requirements
}

// named returns the file that a line names, if any. As in pip, only an include is relative to the folder of its own file.
func (r Requirements) named(line, folder string) []source {
	line, _, _ = strings.Cut(line, " #")
	if strings.Contains(line, "://") {
		return nil
	}
	if match := include.FindStringSubmatch(line); match != nil {
		return []source{{resolve(folder, strings.Trim(match[1], `"' `)), true}}
	}
	if path := archive.FindString(line); path != "" {
		return []source{{resolve(r.Dir, path), false}}
	}
	return nil
}

func resolve(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}
