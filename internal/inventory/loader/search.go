package loader

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/inventory/folder"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/inventory"
)

// Search runs Find on every YAML file below the inventory folder, as it is written. The matches are
// sorted by path, and come with the error if some files do not parse.
func Search(ctx context.Context, o Options, pattern string) (matches []inventory.Match, warnings []*diag.Diagnostic, err error) {
	f, err := o.openFolder()
	if err != nil {
		return nil, nil, err
	}
	listing := f.List(f.Root, folder.Everywhere)
	errs := []error{listing.Err}
	for _, s := range listing.Sources {
		if ctx.Err() != nil {
			return nil, nil, context.Cause(ctx)
		}
		document, _, err := f.ReadYAML(s.Path())
		errs = append(errs, err)
		if found := inventory.Find(document, pattern); !found.IsNull() {
			matches = append(matches, inventory.Match{Path: s.Relative(), Value: found})
		}
	}
	slices.SortFunc(matches, func(a, b inventory.Match) int { return strings.Compare(a.Path, b.Path) })
	return matches, listing.Warnings, errors.Join(errs...)
}
