package jsonnet

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/lang/jsonnet"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A data key names what inventory() returns. The two forms of a target differ in target_full_path.
const (
	allTargets   = "all"
	askedTarget  = "asked:"
	listedTarget = "listed:"
)

// inventoryKey returns the data key for the arguments of inventory().
func (e *evaluation) inventoryKey(args []any) (string, error) {
	name, nameErr := optionalText(args[0], "target")
	path, pathErr := optionalText(args[1], "inv_path")
	if err := errors.Join(nameErr, pathErr); err != nil {
		return "", err
	}
	if path != "" && !e.isInventory(path) {
		return "", diag.Errorf(diag.Pos{}, "inv_path %q is not this project's inventory", path).
			WithHint("a run reads one inventory, the one that --inventory-path names")
	}
	if name == "" {
		return allTargets, nil
	}
	// The default argument is vars.target, which need not be a target's name.
	if own := e.settings.Target; own != "" && name != own && name == e.vars["target"] && !slices.Contains(e.host.TargetNames(), name) {
		name = own
	}
	return askedTarget + name, nil
}

func (e *evaluation) isInventory(path string) bool {
	if path == e.settings.InventoryDir || filepath.Join(e.settings.Dir, path) == e.settings.InventoryDir {
		return true
	}
	found, ok := e.host.Find(path)
	return ok && filepath.Clean(found) == e.settings.InventoryDir
}

// inventoryData keeps the target's own document for its later files. It does not keep others, which may be thousands.
func (t *target) inventoryData(key string) (data *jsonnet.Data, err error) {
	if key != askedTarget+t.settings.Target {
		return t.loadData(key)
	}
	if t.own == nil {
		t.own, err = t.loadData(key)
	}
	return t.own, err
}

func (t *target) loadData(key string) (*jsonnet.Data, error) {
	if key == allTargets {
		keys := map[string]string{}
		for _, name := range t.host.TargetNames() {
			keys[name] = listedTarget + name
		}
		return &jsonnet.Data{Keys: keys}, nil
	}
	_, name, _ := strings.Cut(key, ":")
	document, err := t.host.Document(name, input.Whole)
	if err != nil {
		return nil, err
	}
	if err := jsonnet.CheckData(document, ""); err != nil {
		return nil, err
	}
	if strings.HasPrefix(key, askedTarget) && t.host.Selected(name) {
		document = withFullPath(document, name)
	}
	return &jsonnet.Data{Value: document}, nil
}

func withFullPath(document value.Value, name string) value.Value {
	parameters := document.Get("parameters")
	kapitan := parameters.Get("kapitan")
	if kapitan.Kind() != value.Map {
		return document
	}
	kapitan = kapitan.With("target_full_path", value.NewString(strings.ReplaceAll(name, ".", "/")))
	return document.With("parameters", parameters.With("kapitan", kapitan))
}

// wholeInventory serves a direct call of the native, whose result cannot be lazy.
func (e *evaluation) wholeInventory(key string) (any, error) {
	data, err := e.inventoryData(key)
	if err != nil {
		return nil, err
	}
	if data.Keys == nil {
		return jsonnet.ToJsonnet(data.Value), nil
	}
	all := make(map[string]any, len(data.Keys))
	for _, name := range e.host.TargetNames() {
		if all[name], err = e.wholeInventory(data.Keys[name]); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (e *evaluation) topics(args []any) (any, error) {
	name, err := optionalText(args[0], "name")
	if err != nil {
		return nil, err
	}
	topics, err := e.host.Topics(name)
	if err != nil {
		return nil, err
	}
	return jsonnet.ToJsonnet(topics), jsonnet.CheckData(topics, name)
}

func optionalText(arg any, parameter string) (string, error) {
	text, ok := arg.(string)
	if !ok && arg != nil {
		return "", fmt.Errorf("%s must be a string or null, not %s", parameter, typeName(arg))
	}
	return text, nil
}
