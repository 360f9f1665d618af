package folder

import (
	"fmt"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/python/fnmatch"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// Each dot of a name doubles the paths that it may stand for. Past this many, it depends on all classes.
const maxDots = 6

// Absolute drops one part of the including file's name for each leading dot of entry.
func Absolute(entry, including string) string {
	rest := strings.TrimLeft(entry, ".")
	if rest == entry {
		return entry
	}
	parts := strings.Split(including, ".")
	kept := max(0, len(parts)-(len(entry)-len(rest)))
	return strings.Join(append(parts[:kept], rest), ".")
}

// IsPattern reports whether a name has wildcards, and is not itself a class.
func (x *Index) IsPattern(name string) bool { return fnmatch.IsPattern(name) && x.Get(name) == nil }

// Match returns the classes that a pattern stands for, by name.
func (x *Index) Match(pattern string) (matches []*Source) {
	for _, name := range x.Names {
		if class := x.Get(name); class.fileName[0] != '.' && fnmatch.Match(pattern, name) {
			matches = append(matches, class)
		}
	}
	return matches
}

// NoMatch is the error for a pattern that stands for no class.
func NoMatch(pattern value.Value) *diag.Diagnostic {
	return diag.Errorf(pattern.Pos(), "no class matches the pattern %q", pattern.Text()).About(pattern.Text()).
		WithHint("a pattern must match a whole name, such as apps.*")
}

// Sought returns the places where a file would give a class that this name or pattern stands for.
func (x *Index) Sought(name string) (reads []files.Read) {
	endings := []string{".yml", ".yaml", "/init.yml", "/init.yaml"}
	if i := strings.IndexAny(name, "*?["); i >= 0 {
		name, endings, reads = name[:i], []string{"*"}, x.listings(name[:i])
	}
	parts := strings.Split(name, ".")
	if len(parts) > maxDots+1 {
		return x.Reads()
	}
	stems := []string{parts[0]}
	for _, part := range parts[1:] {
		for i, stem := range stems {
			stems = append(stems, stem+"."+part)
			stems[i] = stem + "/" + part
		}
	}
	for _, stem := range stems {
		for _, ending := range endings {
			reads = append(reads, files.Matching(x.Dir, stem+ending))
		}
	}
	return reads
}

// ClassHint guesses what a name that is not among the classes x was meant to be.
func (x *Index) ClassHint(name, including string, targets *Index, wildcards bool) string {
	stem, _ := cutExtension(strings.ReplaceAll(name, `\`, "/"))
	dotted := strings.Trim(strings.TrimSuffix(strings.ReplaceAll(stem, "/", "."), ".init"), ".")
	for _, meant := range []string{dotted, strings.TrimPrefix(strings.TrimPrefix(dotted, "inventory."), "classes.")} {
		if x.Get(meant) != nil {
			return fmt.Sprintf("write %s: a class is named by its path below %s, with dots, and without the extension or a final init", meant, x.shown)
		}
	}
	if strings.Contains(name, " ") {
		return `give each class an entry of its own: [a, b], or one "- a" a line`
	}
	if fnmatch.IsPattern(name) && !wildcards {
		return "wildcards need --enable-class-wildcards"
	}
	if hint := suggest.Hint(dotted, x.Names); hint != "" {
		return hint
	}
	last := dotted[strings.LastIndexByte(dotted, '.')+1:]
	for _, suffix := range []string{including + "." + last, "." + dotted} {
		if i := slices.IndexFunc(x.Names, func(class string) bool { return strings.HasSuffix(class, suffix) }); i >= 0 {
			return fmt.Sprintf("did you mean %q?", x.Names[i])
		}
	}
	if targets.Get(dotted) != nil {
		return "that is a target; move what the two share to a class"
	}
	return fmt.Sprintf("create %s/%s.yml", x.shown, strings.ReplaceAll(dotted, ".", "/"))
}
