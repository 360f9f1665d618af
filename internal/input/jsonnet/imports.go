package jsonnet

import (
	"embed"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/lang/jsonnet"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
)

//go:embed lib
var builtIn embed.FS

// importFile tries beside the importing file, then the built-in libraries, then the search paths.
func (e *evaluation) importFile(from, name string) (jsonnet.File, error) {
	beside := name
	if !filepath.IsAbs(name) {
		beside = filepath.Join(filepath.Dir(from), name)
	}
	if _, err := e.host.Stat(beside); err == nil {
		return e.load(beside)
	}
	if content, err := builtIn.ReadFile(path.Clean(name)); err == nil {
		return jsonnet.File{Path: "<built-in>/" + path.Clean(name), Content: content}, nil
	}
	if found, ok := e.search(name); ok {
		return e.load(found)
	}
	return jsonnet.File{}, diag.Newf("cannot find %q to import", name).About(name).
		WithHint(e.nearestFile(name, "beside the importing file and under ", filepath.Dir(from)))
}

func (e *evaluation) load(path string) (jsonnet.File, error) {
	path = filepath.Clean(path)
	content, err := e.host.ReadFile(path)
	_, staged := files.Below(e.settings.StagingDir, path)
	return jsonnet.File{Path: path, Content: content, Transient: staged && e.settings.StagingDir != ""}, err
}

// nearestFile returns a hint for a name that is under none of the search paths, nor under the other folders.
func (e *evaluation) nearestFile(name, tried string, others ...string) string {
	folder, _ := path.Split(name)
	var names []string
	if len(others) > 0 {
		names = []string{"lib/kapitan.libjsonnet", "lib/purser.libsonnet"}
	}
	for _, base := range slices.Concat(others, e.settings.SearchPaths) {
		entries, _ := e.host.ReadDir(filepath.Join(base, folder))
		for _, entry := range entries {
			names = append(names, folder+entry.Name())
		}
	}
	if hint := suggest.Hint(name, names); hint != "" {
		return hint
	}
	return "it was looked for " + tried + "the search paths (-J): " + strings.Join(e.settings.SearchFlag, ", ")
}
