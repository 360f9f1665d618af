package rewrite

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/codec/place"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// ownName returns a file's name without the ending that makes it a template.
func ownName(name string) string {
	switch ext := path.Ext(name); ext {
	case ".j2", ".jinja", ".jinja2", ".tpl", ".tmpl":
		return strings.TrimSuffix(name, ext)
	}
	return name
}

func formatOf(name string) (codec.Format, bool) {
	switch path.Ext(ownName(name)) {
	case ".yml", ".yaml":
		return codec.YAML, true
	case ".json":
		return codec.JSON, true
	}
	return codec.YAML, false
}

// syntaxOf returns the syntax of a text that codec.Template has not parsed.
func syntaxOf(name, text string) place.Syntax {
	if syntax := namedSyntax(name, text); syntax != nil {
		return syntax
	}
	return place.Other
}

// namedSyntax returns the syntax that a name or a first line gives, or nil.
func namedSyntax(name, text string) place.Syntax {
	if _, known := formatOf(name); known {
		return place.Unparsed
	}
	switch path.Ext(ownName(name)) {
	case ".toml":
		return place.TOML
	case ".tf", ".tfvars", ".tofu", ".hcl":
		return place.Terraform
	case ".sh", ".bash", ".ksh", ".zsh":
		return place.Shell
	}
	if place.IsScript(text) {
		return place.Shell
	}
	return nil
}

func isTerraformJSON(name string) bool {
	return strings.HasSuffix(ownName(name), ".tf.json") || strings.HasSuffix(ownName(name), ".tofu.json")
}

// looksLikeTerraform reports whether JSON that has no name is a Terraform module.
func looksLikeTerraform(document value.Value) bool {
	blocks := []string{"resource", "provider", "module", "locals", "output", "data", "variable", "terraform", "import", "moved", "removed", "check", "//"}
	return slices.ContainsFunc(blocks[:5], func(block string) bool { return document.Get(block).Kind() >= value.List }) &&
		!slices.ContainsFunc(document.Entries(), func(e value.Entry) bool { return !slices.Contains(blocks, e.Key.Text()) })
}

// escapes reports whether any of the holes gets a value that this quoting escapes.
func (r *Rewriter) escapes(holes []codec.Hole) bool {
	return r.Quoting == codec.Safe && slices.ContainsFunc(holes, func(h codec.Hole) bool { return !h.Verbatim })
}

// fillBy fills the holes of a text that has that syntax.
func (r *Rewriter) fillBy(syntax place.Syntax, text string, holes []codec.Hole) (string, error) {
	if !r.escapes(holes) {
		return codec.FillVerbatim(text, holes), nil
	}
	holes, err := syntax(text, holes)
	if unsafe, ok := errors.AsType[*place.UnsafeError](err); ok {
		return "", diag.Newf("the value of %s has characters that are special %s", r.sources[unsafe.Text], unsafe.Where).WithHint(unsafe.Hint)
	}
	return codec.FillVerbatim(text, holes), err
}

// fillString fills the string that w is visiting. The entry of a ConfigMap or Secret is a file, with the syntax of its name.
func (r *Rewriter) fillString(ctx context.Context, w *walker, at role, text string, holes []codec.Hole) (string, error) {
	if !r.escapes(holes) {
		return codec.FillVerbatim(text, holes), nil
	}
	name := w.entryName(at)
	switch {
	case w.inTerraformTemplate():
		return r.fillBy(place.TerraformString, text, holes)
	case name == "" && isProse(text):
		return r.fillBy(place.Field, text, holes)
	case path.Ext(name) == "" && !place.IsScript(text):
		return r.fillGuessing(ctx, place.Field, text, holes)
	}
	filled, err := r.fillEntry(ctx, name, text, holes)
	if err != nil && name != "" {
		return "", diag.Map(err, func(d *diag.Diagnostic) {
			d.Message = fmt.Sprintf("in the entry %s: %s", r.withTagNames(name), d.Message)
		})
	}
	return filled, err
}

func (r *Rewriter) fillEntry(ctx context.Context, name, text string, holes []codec.Hole) (string, error) {
	if format, known := formatOf(name); known {
		if template, ok := codec.ParseTemplate(text, format, holes); ok {
			return r.fill(ctx, template, RevealedTags, isTerraformJSON(name))
		}
	}
	if syntax := namedSyntax(name, text); syntax != nil {
		return r.fillBy(syntax, text, holes)
	}
	return r.fillGuessing(ctx, place.Other, text, holes)
}
