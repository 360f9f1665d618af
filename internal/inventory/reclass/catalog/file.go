package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/inventory/reclass/expr"
	"github.com/purser-dev/purser/internal/inventory/reclass/merge"
	"github.com/purser-dev/purser/internal/python/fnmatch"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A File is a parsed target or class. Targets share it, so it must not be changed.
type File struct {
	Warnings []*diag.Diagnostic
	Err      error

	name                string // empty for the classes of class_mappings
	includes            []include
	patterns            []string // the wildcards among its classes
	applications        []value.Value
	parameters, exports *merge.Tree
	environment         value.Value
}

// An include is one class that a file lists.
type include struct {
	name     value.Value   // absolute, with its references unresolved
	written  string        // the entry that it came from
	template expr.Template // if the name holds references
}

type fileParser struct {
	*Catalog
	file  *File
	owner *Source
	errs  []error
}

func (c *Catalog) class(s *Source) *File {
	s.once.Do(func() { s.file = c.Parse(s) })
	return s.file
}

// Parse reads a target or class.
func (c *Catalog) Parse(s *Source) *File {
	document, warnings, err := c.ReadYAML(s.Path())
	p := fileParser{Catalog: c, file: &File{name: s.Name, Warnings: warnings}, owner: s, errs: []error{err}}
	if err == nil && !document.IsNull() && document.Kind() != value.Map {
		p.fail(document, `start it with "classes:" or "parameters:"`, "an inventory file must be a mapping, but this is %s", schema.Describe(document))
	}
	for _, entry := range document.Entries() {
		p.section(entry.Key, entry.Value)
	}
	p.file.Err = errors.Join(p.errs...)
	return p.file
}

func (p *fileParser) fail(at value.Value, hint, format string, args ...any) {
	p.errs = append(p.errs, diag.Errorf(at.Pos(), format, args...).WithHint(hint))
}

func (p *fileParser) section(key, v value.Value) {
	switch name := pyfmt.Str(key); name {
	case "classes":
		for _, entry := range p.strings(name, v) {
			p.addInclude(entry)
		}
	case "applications":
		p.file.applications = p.strings(name, v)
	case "parameters":
		p.file.parameters = p.tree(name, v)
	case "exports":
		p.file.exports = p.tree(name, v)
	case "environment":
		p.file.environment = v
	default:
		hint := suggest.Hint(name, []string{"classes", "applications", "parameters", "exports", "environment"})
		if name == "class" {
			hint = `did you mean "classes"?`
		} else if hint == "" {
			hint = `if it is a parameter, indent it under "parameters:"`
		}
		p.file.Warnings = append(p.file.Warnings, diag.Warningf(key.Pos(), "the unknown top-level key %q is ignored", schema.Excerpt(name)).WithHint(hint))
	}
}

func (p *fileParser) strings(section string, v value.Value) []value.Value {
	if !v.IsNull() && v.Kind() != value.List {
		p.fail(v, schema.ListHint(v), "%s must be a list, but is %s", section, schema.Describe(v))
	}
	for _, item := range v.Items() {
		if item.Kind() != value.String {
			p.fail(item, schema.QuoteHint(item), "an entry of %s must be a string, but is %s", section, schema.Describe(item))
			return nil
		}
	}
	return v.Items()
}

func (p *fileParser) tree(section string, v value.Value) *merge.Tree {
	if v.Kind() != value.Map {
		if !v.IsNull() {
			p.fail(v, `write its entries as "name: value", with a space after the colon and no dash`, "%s must be a mapping, but is %s", section, schema.Describe(v))
		}
		return nil
	}
	tree, err := merge.Compile(v, &p.rules)
	p.errs = append(p.errs, err)
	return tree
}

func (p *fileParser) addInclude(entry value.Value) {
	written := entry.Text()
	if strings.ContainsAny(written, " /") {
		p.fail(entry, p.classHint(written, p.file.name), "the class name %q holds a space or a slash", schema.Excerpt(written))
		return
	}
	inc := include{name: entry, written: written}
	if strings.HasPrefix(written, ".") {
		inc.name = value.NewString(absoluteName(written, p.file.name)).WithPosOf(entry)
	}
	switch name := inc.name.Text(); {
	case p.rules.Mentions(name):
		var err *expr.Error
		if inc.template, err = p.rules.Parse(name); err != nil {
			p.fail(entry, err.Hint, "%w", err)
			return
		}
	case p.options.ClassWildcards && fnmatch.IsPattern(name) && p.classes[name] == nil:
		p.expand(inc)
		return
	}
	p.file.includes = append(p.file.includes, inc)
}

// absoluteName drops one part of the including file's name for each leading dot of entry.
func absoluteName(entry, including string) string {
	rest := strings.TrimLeft(entry, ".")
	parts := strings.Split(including, ".")
	kept := max(0, len(parts)-(len(entry)-len(rest)))
	return strings.Join(append(parts[:kept], rest), ".")
}

func (p *fileParser) expand(inc include) {
	pattern, matched := inc.name.Text(), false
	p.file.patterns = append(p.file.patterns, pattern)
	for _, name := range p.classNames {
		class := p.classes[name]
		if class.fileName[0] == '.' || !fnmatch.Match(pattern, name) {
			continue
		}
		if matched = true; class != p.owner {
			p.file.includes = append(p.file.includes, include{name: value.NewString(name).WithPosOf(inc.name), written: inc.written})
		}
	}
	switch {
	case matched:
	case !p.ignores(pattern):
		p.fail(inc.name, "a pattern must match a whole name, such as apps.*", "no class matches the pattern %q", pattern)
	case p.warnMissing:
		p.file.Warnings = append(p.file.Warnings, diag.Warningf(inc.name.Pos(), "no class matches the pattern %q, which is skipped", pattern))
	}
}

// classHint guesses what a name that is no class was meant to be.
func (c *Catalog) classHint(name, including string) string {
	stem, _ := cutExtension(strings.ReplaceAll(name, `\`, "/"))
	dotted := strings.Trim(strings.TrimSuffix(strings.ReplaceAll(stem, "/", "."), ".init"), ".")
	for _, meant := range []string{dotted, strings.TrimPrefix(strings.TrimPrefix(dotted, "inventory."), "classes.")} {
		if c.classes[meant] != nil {
			return fmt.Sprintf("write %s: a class is named by its path below %s, with dots, and without the extension or a final init", meant, c.Display(c.classesDir))
		}
	}
	if strings.Contains(name, " ") {
		return `give each class an entry of its own: [a, b], or one "- a" a line`
	}
	if fnmatch.IsPattern(name) && !c.options.ClassWildcards {
		return "wildcards need --enable-class-wildcards"
	}
	if hint := suggest.Hint(dotted, c.classNames); hint != "" {
		return hint
	}
	last := dotted[strings.LastIndexByte(dotted, '.')+1:]
	for _, suffix := range []string{including + "." + last, "." + dotted} {
		if i := slices.IndexFunc(c.classNames, func(class string) bool { return strings.HasSuffix(class, suffix) }); i >= 0 {
			return fmt.Sprintf("did you mean %q?", c.classNames[i])
		}
	}
	if c.targets[dotted] != nil {
		return "that is a target; move what the two share to a class"
	}
	return fmt.Sprintf("create %s/%s.yml", c.Display(c.classesDir), strings.ReplaceAll(dotted, ".", "/"))
}
