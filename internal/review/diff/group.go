package diff

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/purser-dev/purser/pkg/compile"
)

// grouped returns each difference once, with its targets and the causes that it has in any of them.
// Those of the most targets come first, and those of the same targets stand together.
func grouped(pairs []*pair) []compile.Difference {
	all, index := []compile.Difference{}, map[string]int{}
	for _, p := range pairs {
		name := cmp.Or(p.name, p.oldName)
		for _, d := range p.differences {
			key := identity(d)
			i, seen := index[key]
			for seen && all[i].Targets[len(all[i].Targets)-1] == name { // it has the same one twice
				key += "'"
				i, seen = index[key]
			}
			if !seen {
				d.Targets = []string{name}
				index[key], all = len(all), append(all, d)
				continue
			}
			known := &all[i]
			known.Targets, known.Causes = append(known.Targets, name), withCauses(known.Causes, d.Causes)
			if known.File != d.File {
				known.File = ""
			}
		}
	}
	slices.SortStableFunc(all, func(a, b compile.Difference) int {
		return cmp.Or(cmp.Compare(len(b.Targets), len(a.Targets)), slices.Compare(a.Targets, b.Targets))
	})
	return all
}

func identity(d compile.Difference) string {
	if d.Causes = nil; d.Object != "" {
		d.File = ""
	}
	text, _ := json.Marshal(d) // a shown value has no number that JSON lacks
	return string(text)
}

func withCauses(known, more []compile.Cause) []compile.Cause {
	for _, cause := range more {
		if !slices.ContainsFunc(known, func(c compile.Cause) bool { return sameLine(c, cause) }) {
			known = append(slices.Clip(known), cause)
		}
	}
	return known
}

func sameLine(a, b compile.Cause) bool {
	return a.File == b.File && a.Line == b.Line && a.Removed == b.Removed
}
