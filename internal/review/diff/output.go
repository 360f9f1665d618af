package diff

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"github.com/purser-dev/purser/internal/compile/engine"
	"github.com/purser-dev/purser/internal/review/manifest"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/value"
)

// A larger file is compared by its digest.
const largestRead = 64 << 20

// A file is one output file, read.
type file struct {
	engine.File
	text      string
	opaque    string        // why its content is not compared, if it is not
	documents []value.Value // nil unless it is data
}

// An outputComparer compares the files of one pair.
type outputComparer struct {
	*comparison
	censor   censor
	objects  [2][]filedDocument // old and new
	findings []finding
}

// A finding is a change and where it is.
type finding struct {
	change
	file, object string
	route        string // to its document on the new side, for causes
	whole        bool   // it is about the file or object, whose content is not shown
}

func (c *comparison) compareOutput(ctx context.Context, p *pair, old, now engine.Preview) error {
	o := outputComparer{comparison: c, censor: censor{c.old, c.now, p.causes.secrets}}
	before, after := byName(old), byName(now)
	if p.name == p.oldName && old.Folder != now.Folder {
		note := "it is now compiled/" + now.Folder + ", not compiled/" + old.Folder
		p.differences = append(p.differences, compile.Difference{Kind: compile.Changed, Object: "the target's folder", Note: note})
	}
	if !now.Touched() && maps.EqualFunc(before, after, func(a, b engine.File) bool { return a.Digest == b.Digest && a.Mode == b.Mode }) {
		return nil
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		oldFile, oldErr := read(before[name], nil)
		newFile, err := read(after[name], oldFile)
		if err = errors.Join(oldErr, err); err != nil {
			return err
		}
		o.compareFiles(ctx, name, oldFile, newFile)
	}
	o.compareObjects(ctx, now.Touched())
	o.compareAsked(ctx, old.Asked, now.Asked)
	p.causes.sameCode = !now.Code && (!now.Unsure || c.staysInInventory())
	p.causes.alone = p.causes.alone && !now.Touched()
	for _, found := range o.findings {
		d := compile.Difference{Kind: found.kind, Note: found.note}
		if !found.whole {
			d = o.censor.difference(found.change)
		}
		d.File, d.Object, d.Causes = found.file, found.object, p.causes.of(ctx, found)
		p.differences = append(p.differences, d)
	}
	return nil
}

// byName returns the files by their paths from the target's folder.
func byName(preview engine.Preview) map[string]engine.File {
	all := make(map[string]engine.File, len(preview.Files))
	for _, f := range preview.Files {
		name, _ := filepath.Rel(preview.Folder, f.Shown()) // both start at compiled/
		all[filepath.ToSlash(name)] = f
	}
	return all
}

// read returns nil for a file that its side lacks. It does not read again what like has.
func read(f engine.File, like *file) (*file, error) {
	switch {
	case f.Name == "":
		return nil, nil //nolint:nilnil // it is absent
	case f.Revealed || f.Secret:
		return &file{File: f, opaque: hiddenNote}, nil
	case f.Size > largestRead:
		return &file{File: f, opaque: "it is too large to show"}, nil
	case like != nil && like.Digest == f.Digest:
		return &file{f, like.text, like.opaque, like.documents}, nil
	}
	data, err := f.Read()
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return &file{File: f, opaque: "it is binary"}, err
	}
	return &file{File: f, text: string(data), documents: parse(f.Name, data)}, err
}

// parse returns the documents of a data file, each a mapping, a list or null. Anything else is text.
func parse(name string, data []byte) []value.Value {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".yaml", ".yml", ".json":
	case ".toml":
		var table map[string]any
		if toml.Unmarshal(data, &table) != nil {
			return nil
		}
		name += ".json"
		data, _ = json.Marshal(table) // what JSON cannot hold then fails to parse
	default:
		return nil
	}
	documents, err := manifest.Parse(name, data)
	if err != nil || slices.ContainsFunc(documents, func(v value.Value) bool { return !v.IsNull() && v.Kind() < value.List }) {
		return nil
	}
	return append([]value.Value{}, documents...)
}

func (o *outputComparer) reportWhole(kind compile.DifferenceKind, name, note string) {
	o.findings = append(o.findings, finding{change: change{kind: kind, note: note}, file: name, whole: true})
}

// compareFiles leaves Kubernetes objects for later, since one may have moved to another file.
func (o *outputComparer) compareFiles(ctx context.Context, name string, old, now *file) {
	const executable = 0o100
	if old != nil && now != nil && (old.Mode^now.Mode)&executable != 0 {
		o.reportWhole(compile.Changed, name, "its mode is now "+now.Mode.String())
	}
	if (old == nil || old.documents != nil) && (now == nil || now.documents != nil) {
		o.compareData(ctx, name, o.sortOut(0, name, old), o.sortOut(1, name, now))
		return
	}
	switch {
	case old == nil:
		o.reportWhole(compile.Added, name, "")
	case now == nil:
		o.reportWhole(compile.Removed, name, "")
	case old.opaque+now.opaque == "":
		if c, differs := o.refs.compareTexts(ctx, old.text, now.text); differs {
			c.old, c.now = value.NewString(old.text), value.NewString(now.text)
			o.findings = append(o.findings, finding{change: c, file: name})
		}
	case old.Digest != now.Digest:
		o.reportWhole(compile.Changed, name, max(old.opaque, now.opaque))
	}
}

// compareData compares the documents of a file that are no objects.
func (o *outputComparer) compareData(ctx context.Context, name string, old, now []filedDocument) {
	contents := func(all []filedDocument) value.Value {
		items := make([]value.Value, len(all))
		for i, d := range all {
			items[i] = d.Value
		}
		return value.NewList(items...)
	}
	switch {
	case len(old)+len(now) == 0:
	case len(old) == 0:
		o.reportWhole(compile.Added, name, "")
	case len(now) == 0:
		o.reportWhole(compile.Removed, name, "")
	case len(old) == 1 && len(now) == 1:
		o.compareDocuments(ctx, "", old[0].Value, now[0])
	default:
		o.compareDocuments(ctx, "", contents(old), filedDocument{Document: manifest.Document{Value: contents(now)}, file: name})
	}
}

func (o *outputComparer) compareDocuments(ctx context.Context, object string, old value.Value, now filedDocument) {
	for _, c := range o.compareTrees(ctx, old, now.Value) {
		o.findings = append(o.findings, finding{change: c, file: now.file, object: object, route: now.route})
	}
}
