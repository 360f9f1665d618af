package reffile

import (
	"path"
	"slices"

	"github.com/purser-dev/purser/internal/suggest"
)

// One slip in a class can lose a ref in thousands of targets, so each is compared with this many paths at most.
const maxCandidates = 500

// Hint suggests the one of paths that was probably meant, or returns "". It looks in the same folder first.
func Hint(missing string, paths []string) string {
	dir, name := path.Split(missing)
	for _, alike := range []func(dir, name string) bool{
		func(d, _ string) bool { return d == dir },
		func(_, n string) bool { return n == name },
		func(_, _ string) bool { return true },
	} {
		candidates := slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return !alike(path.Split(p)) })
		if len(candidates) > maxCandidates {
			continue
		}
		if hint := suggest.Hint(missing, candidates); hint != "" {
			return hint
		}
	}
	return ""
}
