package jsonnet

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/lang/jsonnet"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// search returns SEARCH_PATH/name, not cleaned, for the first search path that has it. An absolute name stands for itself.
func (e *evaluation) search(name string) (path string, ok bool) {
	if filepath.IsAbs(name) {
		_, err := e.host.Stat(name)
		return name, err == nil
	}
	for _, dir := range e.settings.SearchPaths {
		path = dir + string(filepath.Separator) + name
		if _, err := e.host.Stat(path); err != nil {
			continue
		}
		if _, own := files.Below(e.settings.OwnOutput, filepath.Clean(path)); own {
			path = e.host.Locate(path)
		}
		return path, true
	}
	return "", false
}

func (e *evaluation) find(name, what string) (string, error) {
	if path, ok := e.search(name); ok {
		return path, nil
	}
	return "", diag.Newf("cannot find the %s %q", what, name).About(name).WithHint(e.nearestFile(name, "under "))
}

func (e *evaluation) readText(path string) (value.Value, error) {
	content, err := e.host.ReadFile(path)
	if err != nil {
		return value.Value{}, err
	}
	return value.NewString(string(content)), jsonnet.CheckUTF8(content, e.host.Display(path))
}

func (e *evaluation) fileRead(name string) (value.Value, error) {
	path, err := e.find(name, "file")
	if err != nil {
		return value.Value{}, err
	}
	return e.readText(path)
}

func (e *evaluation) fileExists(name string) (value.Value, error) {
	path, ok := e.search(name)
	if !ok {
		path = ""
	}
	return value.NewMap(value.Field("exists", value.NewBool(ok)), value.Field("path", value.NewString(path))), nil
}

// filesIn returns the sorted names of the files in a folder, and of the links that lead to files.
func (e *evaluation) filesIn(dir string) ([]string, error) {
	entries, err := e.host.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		if info, err := e.host.Stat(filepath.Join(dir, entry.Name())); err == nil && info.Mode().IsRegular() {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func (e *evaluation) dirFilesList(name string) (value.Value, error) {
	dir, err := e.find(name, "folder")
	if err != nil {
		return value.Value{}, err
	}
	names, err := e.filesIn(dir)
	list := make([]value.Value, len(names))
	for i, name := range names {
		list[i] = value.NewString(strings.ToValidUTF8(name, "\ufffd"))
	}
	return value.NewList(list...), err
}

func (e *evaluation) dirFilesRead(name string) (value.Value, error) {
	dir, ok := e.search(name)
	if !ok {
		return value.Value{}, nil
	}
	names, err := e.filesIn(dir)
	if err != nil {
		return value.Value{}, err
	}
	texts := make([]value.Entry, len(names))
	for i, name := range names {
		texts[i].Key = value.NewString(strings.ToValidUTF8(name, "\ufffd"))
		if texts[i].Value, err = e.readText(filepath.Join(dir, name)); err != nil {
			return value.Value{}, err
		}
	}
	return value.NewMap(texts...), nil
}

func (e *evaluation) yamlLoad(name string) (value.Value, error) {
	return e.yamlAsJSON(name, codec.ReadYAML)
}

func (e *evaluation) yamlLoadStream(name string) (value.Value, error) {
	return e.yamlAsJSON(name, func(data []byte, o codec.ReadOptions) (value.Value, error) {
		documents, err := codec.ReadYAMLStream(data, o)
		return value.NewList(documents...), err
	})
}

func (e *evaluation) yamlAsJSON(name string, read func([]byte, codec.ReadOptions) (value.Value, error)) (value.Value, error) {
	if !strings.HasSuffix(name, ".yml") && !strings.HasSuffix(name, ".yaml") {
		return value.Value{}, fmt.Errorf("cannot load %q as YAML: the name must end in .yml or .yaml", name)
	}
	path, err := e.find(name, "file")
	if err != nil {
		return value.Value{}, err
	}
	content, err := e.host.ReadFile(path)
	if err != nil {
		return value.Value{}, err
	}
	loaded, err := read(content, codec.ReadOptions{File: e.host.Display(path), Warn: e.host.Warn})
	if err != nil {
		return value.Value{}, err
	}
	text, err := codec.AppendJSON(nil, codec.JSONStyle{OneLine: true, KeepOrder: true}, loaded)
	return value.NewString(string(text)), err
}
