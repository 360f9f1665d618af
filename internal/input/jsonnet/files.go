package jsonnet

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/lang/jsonnet"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

func (e *evaluation) find(name, what string) (string, error) {
	if path, ok := e.host.Find(name); ok {
		return path, nil
	}
	return "", diag.Errorf(diag.Pos{}, "cannot find the %s %q", what, name).WithHint(e.nearestFile(name, "under "))
}

func (e *evaluation) readText(path string) (any, error) {
	content, err := e.host.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return string(content), jsonnet.CheckUTF8(content, e.host.Display(path))
}

func (e *evaluation) fileRead(name string) (any, error) {
	path, err := e.find(name, "file")
	if err != nil {
		return nil, err
	}
	return e.readText(path)
}

func (e *evaluation) fileExists(name string) (any, error) {
	path, ok := e.host.Find(name)
	if !ok {
		path = ""
	}
	return map[string]any{"exists": ok, "path": path}, nil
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

func (e *evaluation) dirFilesList(name string) (any, error) {
	dir, err := e.find(name, "folder")
	if err != nil {
		return nil, err
	}
	names, err := e.filesIn(dir)
	list := make([]any, len(names))
	for i, name := range names {
		list[i] = name
	}
	return list, err
}

func (e *evaluation) dirFilesRead(name string) (any, error) {
	dir, ok := e.host.Find(name)
	if !ok {
		return nil, nil
	}
	names, err := e.filesIn(dir)
	if err != nil {
		return nil, err
	}
	texts := make(map[string]any, len(names))
	for _, name := range names {
		if texts[name], err = e.readText(filepath.Join(dir, name)); err != nil {
			return nil, err
		}
	}
	return texts, nil
}

func (e *evaluation) yamlLoad(name string) (any, error) {
	return e.yamlAsJSON(name, codec.ReadYAML)
}

func (e *evaluation) yamlLoadStream(name string) (any, error) {
	return e.yamlAsJSON(name, func(data []byte, o codec.ReadOptions) (value.Value, error) {
		documents, err := codec.ReadYAMLStream(data, o)
		return value.NewList(documents...), err
	})
}

func (e *evaluation) yamlAsJSON(name string, read func([]byte, codec.ReadOptions) (value.Value, error)) (any, error) {
	if !strings.HasSuffix(name, ".yml") && !strings.HasSuffix(name, ".yaml") {
		return nil, fmt.Errorf("cannot load %q as YAML: the name must end in .yml or .yaml", name)
	}
	path, err := e.find(name, "file")
	if err != nil {
		return nil, err
	}
	content, err := e.host.ReadFile(path)
	if err != nil {
		return nil, err
	}
	loaded, err := read(content, codec.ReadOptions{File: e.host.Display(path), Warn: e.host.Warn})
	if err != nil {
		return nil, err
	}
	text, err := codec.AppendJSON(nil, codec.JSONStyle{OneLine: true, KeepOrder: true}, loaded)
	return string(text), err
}
