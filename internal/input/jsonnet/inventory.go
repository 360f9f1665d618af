package jsonnet

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/lang/jsonnet"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// inventory gives one target, or all of them by name. A target is loaded when it is first read.
func (e *evaluation) inventory(args []value.Value) (*jsonnet.Data, error) {
	name, nameErr := optionalText(args[0], "target")
	path, pathErr := optionalText(args[1], "inv_path")
	if err := errors.Join(nameErr, pathErr); err != nil {
		return nil, err
	}
	if path != "" && !e.isInventory(path) {
		return nil, diag.Newf("inv_path %q is not this project's inventory", path).
			WithHint("a run reads one inventory, the one that --inventory-path names")
	}
	if known := e.inventories[name]; known != nil {
		return known, nil
	}
	data, err := e.loadInventory(name)
	e.inventories[name] = data
	return data, err
}

func (e *evaluation) isInventory(path string) bool {
	if path == e.settings.InventoryDir || filepath.Join(e.settings.Dir, path) == e.settings.InventoryDir {
		return true
	}
	found, ok := e.search(path)
	return ok && filepath.Clean(found) == e.settings.InventoryDir
}

func (e *evaluation) loadInventory(name string) (*jsonnet.Data, error) {
	if name == "" {
		names, look := e.host.TargetNames()
		// Every target may read every other, so these are checked only where they are read.
		return &jsonnet.Data{Names: names, Look: look, Load: func(name string) (*jsonnet.Data, error) {
			document, err := e.host.Document(name)
			return &jsonnet.Data{Value: document}, err
		}}, nil
	}
	// The default argument is vars.target, which need not be a target's name.
	if own := e.settings.Target; own != "" && name != own && name == e.vars["target"] && !e.hasTarget(name) {
		name = own
	}
	document, err := e.host.Document(name)
	if err == nil {
		_, err = e.checked.Get(e.ctx, name, func() (struct{}, error) { return struct{}{}, jsonnet.CheckData(document, "") })
	}
	if err != nil {
		return nil, err
	}
	if e.host.Selected(name) {
		document = withFullPath(document, name)
	}
	return &jsonnet.Data{Value: document}, nil
}

func (e *evaluation) hasTarget(name string) bool {
	names, look := e.host.TargetNames()
	look(name)
	return slices.Contains(names, name)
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

func (e *evaluation) topics(args []value.Value) (*jsonnet.Data, error) {
	name, err := optionalText(args[0], "name")
	if err != nil {
		return nil, err
	}
	topics, err := e.host.Topics(name)
	if err != nil {
		return nil, err
	}
	return &jsonnet.Data{Value: topics}, jsonnet.CheckData(topics, name)
}

func optionalText(arg value.Value, parameter string) (string, error) {
	if arg.Kind() != value.String && !arg.IsNull() {
		return "", fmt.Errorf("%s must be a string or null, not %s", parameter, jsonnet.TypeName(arg))
	}
	return arg.Text(), nil
}
