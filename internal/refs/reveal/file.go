package reveal

import (
	"context"
	"os"
	"path/filepath"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/refs/rewrite"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

// A format is how a file is read and printed. A folder is printed in the first format that it has.
type format uint8

const (
	yamlFormat format = iota
	jsonFormat
	textFormat
)

func formatOf(name string) format {
	switch filepath.Ext(name) {
	case ".yml", ".yaml":
		return yamlFormat
	case ".json":
		return jsonFormat
	}
	return textFormat
}

// A file's content is its YAML documents as a list, its JSON value, or its text as a string.
type file struct {
	name    string
	format  format
	content value.Value
}

func (r *run) isFolder(name string) bool {
	info, err := os.Stat(r.tree.Abs(name))
	return err == nil && info.IsDir()
}

// namesIn returns the files of a folder, or name itself if it is none.
func (r *run) namesIn(name string) ([]string, error) {
	if !r.isFolder(name) {
		return []string{name}, nil
	}
	names, err := r.filesBelow(name)
	if len(names) == 0 && err == nil {
		r.Warn(diag.Warningf(diag.Pos{}, "the folder %s has no files", name))
	}
	return names, err
}

// filesBelow lists a folder's files by name, then those of its folders. Links to folders are not followed.
func (r *run) filesBelow(dir string) ([]string, error) {
	entries, err := os.ReadDir(r.tree.Abs(dir))
	if err != nil {
		return nil, reffile.CannotRead(dir, err)
	}
	var names, nested []string
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		switch info, err := os.Stat(r.tree.Abs(name)); {
		case reffile.IsLeftover(entry.Name()), isNoOutput(entry.Name()):
		case entry.IsDir():
			below, err := r.filesBelow(name)
			if err != nil {
				return nil, err
			}
			nested = append(nested, below...)
		case err != nil || info.Mode().IsRegular():
			names = append(names, name)
		}
	}
	return append(names, nested...), nil
}

// isNoOutput is true of what git and Terraform keep for themselves, which must not replace that of another folder.
func isNoOutput(name string) bool {
	return name == ignoreFile || files.IsPrecious(name) && name != ".terraform.lock.hcl"
}

func (r *run) load(ctx context.Context, input refs.Input, as format) (file, error) {
	data, err := reffile.ReadInput(ctx, r.options.Dir, input)
	if err != nil {
		return file{name: input.String(), format: as}, err
	}
	return r.parse(input.String(), data, as)
}

func (r *run) parse(name string, data []byte, as format) (f file, err error) {
	f = file{name: name, format: as}
	options := codec.ReadOptions{File: name, Private: true, Dialect: r.Quoting.Dialect(), Warn: r.Warn}
	switch as {
	case yamlFormat:
		var documents []value.Value
		documents, err = codec.ReadYAMLStream(data, options)
		f.content = value.NewList(documents...)
	case jsonFormat:
		f.content, err = codec.ReadJSON(data, options)
	case textFormat:
		f.content = value.NewString(string(data))
	}
	return f, err
}

// prefetch opens the refs of all the files at once.
func (r *run) prefetch(ctx context.Context, all []file) {
	contents := make([]value.Value, len(all))
	for i, f := range all {
		contents[i] = f.content
	}
	r.Prefetch(ctx, value.NewList(contents...))
}

// render returns a file in its own format, with its tags revealed.
func (r *run) render(ctx context.Context, f file) ([]byte, error) {
	if f.format == textFormat {
		text, err := r.Text(ctx, f.name, f.content.Text(), rewrite.AllTags)
		return []byte(text), err
	}
	revealed, err := r.Tree(ctx, f.name, f.content, rewrite.AllTags)
	if err != nil {
		return nil, err
	}
	if f.format == jsonFormat {
		return codec.AppendJSON(nil, codec.JSONStyle{Indent: 4}, revealed)
	}
	return codec.AppendYAML(nil, codec.YAMLStyle{ExplicitStart: true, Quoting: r.Quoting, KeepBare: true}, revealed.Items()...), nil
}
