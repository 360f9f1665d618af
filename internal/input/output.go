package input

import (
	"context"
	"io/fs"
	"path"
	"strings"

	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// Output takes a step's files. Names are relative to its OutputDir and use slashes.
type Output interface {
	// WriteTree replaces the tags in v and encodes it. The step's prune and output_type apply, which adds the extension.
	WriteTree(ctx context.Context, name string, v value.Value, options TreeOptions) error
	// WriteText writes text with its tags replaced.
	WriteText(ctx context.Context, name, text string, options TextOptions) error
	// Copy writes the file at path unchanged, with its permissions. For a folder it makes an empty one.
	Copy(name, path string) error
	// Remove deletes matches of EachMatch, with all below them. If it refuses one source, it deletes none.
	Remove(paths []string) error
}

// TreeOptions say how a value becomes a file. The zero value is right for what the user's code returned.
type TreeOptions struct {
	// KeepBare leaves a scalar that a program wrote without quotes as it is.
	KeepBare bool
	// Exported is for one object that a program printed. It is written under name itself, unpruned and in
	// PyYAML's default style, and tags that this run does not reveal stay as written.
	Exported bool
	// Sources are the values that are in it without their tags. The file is as secret as they are.
	Sources []Source
}

// TextOptions say how text becomes a file.
type TextOptions struct {
	Mode fs.FileMode // if zero, that of any new file
	// Exported is for what a program printed: tags that this run does not reveal stay as written.
	Exported bool
}

// OutputName applies an output_type to a key.
func OutputName(key, outputType string) (name, format string) {
	switch outputType {
	case "plain":
		return key, outputType
	case "auto":
		// As in Python, leading dots do not start an extension.
		switch ext := path.Ext(strings.TrimLeft(path.Base(key), ".")); ext {
		case ".json", ".yaml", ".yml", ".toml":
			return key, ext[1:]
		}
		outputType = "yaml"
	}
	return key + "." + outputType, outputType
}

// WriteEach writes one file for each entry of the mapping that the code at source returned.
func WriteEach(ctx context.Context, host Host, out Output, source string, files value.Value, options TreeOptions) error {
	if files.Get("apiVersion").Kind() == value.String && files.Get("kind").Kind() == value.String {
		host.Warn(diag.Warningf(diag.Pos{File: host.Display(source)}, "the result is itself a Kubernetes object, so apiVersion, kind and its other keys each become a file").
			WithHint("put it under a file's name: { deployment: { apiVersion: ... } }"))
	}
	for _, file := range files.Entries() {
		if err := out.WriteTree(ctx, pyfmt.Str(file.Key), file.Value, options); err != nil {
			return err
		}
	}
	return nil
}
