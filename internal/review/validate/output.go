package validate

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/compile/engine"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/internal/refs/rewrite"
	"github.com/purser-dev/purser/internal/review/manifest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// It takes the place of a tag that keeps a file from parsing.
const standIn = "__tag_"

// An output is what one target compiles to, as it is checked.
type output struct {
	*run
	target   string
	defined  map[kindID]*source // by its own CRDs
	waiting  []object           // for those of other targets
	checked  int
	findings []finding
	others   []*diag.Diagnostic
}

// An object is a Kubernetes object, and the file that has it.
type object struct {
	manifest.Document
	file, shown string // from compiled/, and from the target's folder
	isText      bool   // the value of a tag without quotes keeps its own type there
}

// A finding is a fault of an object. It keeps no part of the object, so that memory does not grow with the output.
type finding struct {
	fault
	title, file, shown string
	route              []string // to the object, in its file
}

func (o *output) report(x object, f fault) {
	f.pos = diag.Pos{} // it is in a file that is never published
	title := strings.TrimSpace(o.tags.named(x.KindName() + " " + x.Name()))
	o.findings = append(o.findings, finding{f, title, x.file, x.shown, x.Route})
}

func (o *output) check(ctx context.Context, preview engine.Preview) error {
	var objects []object
	for _, f := range preview.Files {
		found, err := o.read(f, preview.Folder)
		if err != nil {
			return err
		}
		objects = append(objects, found...)
	}
	for _, x := range objects {
		o.catalog.define(o.defined, x.Document, diag.Pos{File: x.shown})
	}
	o.findTwins(objects)
	for _, x := range objects {
		s := o.defined[kindOf(x.Document)]
		if s == nil {
			s = o.catalog.find(kindOf(x.Document))
		}
		switch {
		case x.APIVersion() == "":
			o.report(x, fault{text: "apiVersion is required"})
		case x.KindName() == "":
			o.report(x, fault{text: "kind is required"})
		case s == nil:
			o.waiting = append(o.waiting, x)
		default:
			o.checkObject(ctx, x, s)
		}
	}
	return nil
}

var looksLikeObject = once.Regexp(`(?m)^(apiVersion: *\S+\s+(.*\n)*?kind:|\{?\s*"apiVersion" *:)`)

func (o *output) read(f engine.File, folder string) (objects []object, err error) {
	if !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(f.Name))) {
		return nil, nil
	}
	data, err := f.Read()
	if err != nil {
		return nil, err
	}
	shown, _ := filepath.Rel(folder, f.Shown()) // both start at compiled/
	shown = o.tags.named(filepath.ToSlash(shown))
	documents, parseErr := o.parse(shown, files.Text(data))
	if parseErr != nil && looksLikeObject().Match(data) {
		d := diag.Newf("the output file %s does not parse", shown).WithDetail(parseErr.Error())
		if strings.Contains(string(data), "{{") {
			d.Severity, d.Hint = diag.Warning, "it looks like a template, so it is not checked"
		}
		o.others = append(o.others, d)
	}
	for _, d := range manifest.Flatten(documents) {
		if o.isObject(d) {
			objects = append(objects, object{d, f.Name, shown, !o.traces.of(o.target, f.Name).typed})
		}
	}
	return objects, nil
}

// parse also reads {"port": ?{env:port}} and [?{env:host}], which are whole only once they are revealed.
func (o *output) parse(name string, data []byte) ([]value.Value, error) {
	documents, err := manifest.Parse(name, data)
	if err == nil {
		return documents, nil
	}
	text := string(data)
	for i, tag := range o.tags(text) {
		text = strings.ReplaceAll(text, string(data[tag.Start:tag.End]), fmt.Sprintf("%s%d__", standIn, i))
	}
	if text != string(data) {
		if documents, otherErr := manifest.Parse(name+".yaml", []byte(text)); otherErr == nil {
			return documents, nil
		}
	}
	return nil, err
}

// isObject includes what has metadata, and lacks only one of apiVersion and kind.
func (o *output) isObject(d manifest.Document) bool {
	switch id, kinds := kindOf(d), o.catalog.builtin.Kinds; {
	case id.apiVersion != "" && id.kind != "":
		return true
	case d.Name() == "":
		return false
	case id.kind == "":
		return kinds[id.apiVersion] != nil && id.apiVersion != "v1"
	}
	for _, kinds := range o.catalog.builtin.Kinds {
		if slices.Contains(kinds, d.KindName()) {
			return true
		}
	}
	return false
}

// findTwins reports the objects that would replace an earlier one. Kinds of different groups are different kinds.
func (o *output) findTwins(objects []object) {
	seen := map[[4]string]string{}
	for _, x := range objects {
		group, _, _ := strings.Cut(x.APIVersion(), "/")
		if o.catalog.builtin.Kinds[x.APIVersion()] != nil {
			group = "" // Kubernetes serves some of its kinds in two
		}
		id := [4]string{group, x.KindName(), x.Namespace(), x.Name()}
		first, twin := seen[id]
		switch {
		case x.Name() == "":
		case twin:
			o.report(x, fault{path: []string{"metadata", "name"}, text: "it is defined twice, with one kind, namespace and name",
				hint: "the first is in " + first + ", and applying the second replaces it"})
		default:
			seen[id] = x.shown
		}
	}
}

// checkObject takes several schemas if targets disagree about a CRD. It reports by the one that fits best.
func (o *output) checkObject(ctx context.Context, x object, sources ...*source) {
	var best []fault
	for i, s := range sources {
		compiled, err := o.catalog.schemaOf(ctx, s)
		if err != nil {
			o.others = append(o.others, diag.All(err)...)
			return
		}
		if found := o.faultsOf(x, compiled); i == 0 || len(found) < len(best) {
			best = found
		}
	}
	o.checked++
	for _, f := range best {
		o.report(x, f)
	}
}

func (o *output) faultsOf(x object, s schema) []fault {
	in := instance{root: x.Value, name: "it", tags: o.tags, asKubectl: true, dropNulls: true, rangeOf: func(v value.Value) valueRange {
		switch text := v.Text(); {
		case v.Style() == value.Bare && (rewrite.IsPlaceholder(text) || x.isText && o.tags.isTag(text)):
			return anyScalar
		case rewrite.IsPlaceholder(text) || strings.Contains(text, standIn):
			return anyString
		}
		return itself
	}}
	// The server writes the status itself.
	found := slices.DeleteFunc(in.check(s), func(f fault) bool {
		return f.missing != "" && append(slices.Clip(f.path), f.missing)[0] == "status"
	})
	if holdsNull(x.Value) { // the server refuses an unknown field even if it is null
		in.dropNulls = false
		found = append(found, slices.DeleteFunc(in.check(s), func(f fault) bool { return !f.unknown || !in.at(f.path...).IsNull() })...)
	}
	if metadata := x.Get("metadata"); metadata.Get("name").IsNull() && metadata.Get("generateName").IsNull() && s.describesStoredObject() {
		found = append(found, fault{path: []string{"metadata"}, text: "metadata.name is required"})
	}
	return found
}

func holdsNull(v value.Value) bool {
	return v.IsNull() || slices.ContainsFunc(v.Items(), holdsNull) ||
		slices.ContainsFunc(v.Entries(), func(e value.Entry) bool { return holdsNull(e.Value) })
}

// describesStoredObject is false for a schema that is a file, which may be a Kustomization's or a kubeconfig's.
func (s schema) describesStoredObject() bool { return !strings.HasPrefix(s.Location, "file:") }
