package kustomize

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/input/tool"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

const kustomizationFile = "kustomization.yaml"

func checkPatches(entry value.Value) error {
	var problems []error
	for _, key := range []string{"patches_strategic", "patches_json"} {
		if unused := entry.Get(key); unused.Len() > 0 {
			problems = append(problems, diag.Errorf(unused.Pos(), "%s is not supported", key).
				WithHint("move these to patches, where a mapping is a merge patch and a list is a JSON patch"))
		}
	}
	for _, named := range entry.Get("patches").Entries() {
		name := pyfmt.Str(named.Key)
		if kind := named.Value.Get("patch").Kind(); kind != value.Map && kind != value.List {
			problems = append(problems, diag.Errorf(named.Key.Pos(), "patches.%s needs a patch that is a mapping or a list", name).
				WithHint("write {target: {kind: KIND, name: NAME}, patch: PATCH}"))
			continue
		}
		// Without this, a mistyped target would leave the patch to find its own.
		if _, ok := named.Value.Lookup("target"); !ok {
			for _, field := range named.Value.Entries() {
				if key := pyfmt.Str(field.Key); key != "patch" {
					problems = append(problems, diag.Errorf(field.Key.Pos(), "patches.%s has the unknown key %q", name, key).
						WithHint(suggest.Hint(key, []string{"target"})))
				}
			}
		}
	}
	return errors.Join(problems...)
}

// writeWrapper fills the folder wrapper with a kustomization that adds a step's namespace and patches to the one in dir.
func writeWrapper(host input.Host, wrapper, dir string, entry value.Value) error {
	resource, err := relative(wrapper, dir) // kustomize refuses an absolute one
	if err != nil {
		return err
	}
	if filepath.Base(resource) == ".." {
		return diag.Errorf(diag.Pos{}, "%s contains the staging folder, which kustomize would take for a cycle", host.Display(dir)).
			WithHint("keep the overlay in a folder of its own, and TMPDIR outside it")
	}
	namespace := entry.Get("namespace").Text()
	if namespace == "" {
		own, err := readKustomization(host, filepath.Join(dir, kustomizationFile))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		namespace = own.Get("namespace").Text()
	}
	var patches []value.Value
	for i, named := range entry.Get("patches").Entries() {
		// The key is there for kustomize's messages. It may hold a slash, or be "kustomization".
		name := fmt.Sprintf("patch-%d-%.100s.yaml", i+1, url.QueryEscape(pyfmt.Str(named.Key)))
		if _, err := tool.WriteFile(wrapper, name, tool.QuotedYAML(named.Value.Get("patch"))); err != nil {
			return err
		}
		patches = append(patches, value.NewMap(value.Field("path", value.NewString(name)), value.Field("target", named.Value.Get("target"))))
	}
	_, err = tool.WriteFile(wrapper, kustomizationFile, tool.QuotedYAML(value.NewMap(
		value.Field("resources", value.NewList(value.NewString(filepath.ToSlash(resource)))),
		value.Field("namespace", value.NewString(namespace)),
		value.Field("patches", value.NewList(patches...)),
	)))
	return err
}

// relative returns the way from one folder to another as kustomize takes it: after resolving links.
func relative(from, to string) (string, error) {
	from, fromErr := filepath.EvalSymlinks(from)
	to, toErr := filepath.EvalSymlinks(to)
	if err := errors.Join(fromErr, toErr); err != nil {
		return "", err
	}
	return filepath.Rel(from, to)
}

func readKustomization(host input.Host, path string) (value.Value, error) {
	text, err := host.ReadFile(path)
	if err != nil {
		return value.Value{}, err
	}
	return codec.ReadYAML(text, codec.ReadOptions{File: host.Display(path), AllText: true})
}

// dependOnOverlay records an overlay and the local bases and components that it leads to, for --watch.
func dependOnOverlay(host input.Host, path string, seen map[string]bool) {
	host.Depend(input.Read{Kind: input.Below, Name: path})
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || seen[resolved] {
		return // a remote resource, or a fault that kustomize reports
	}
	seen[resolved] = true
	for _, name := range []string{kustomizationFile, "kustomization.yml", "Kustomization"} {
		kustomization, _ := readKustomization(host, filepath.Join(path, name))
		for _, key := range []string{"resources", "bases", "components"} {
			for _, item := range kustomization.Get(key).Items() {
				dependOnOverlay(host, filepath.Join(resolved, item.Text()), seen)
			}
		}
	}
}
