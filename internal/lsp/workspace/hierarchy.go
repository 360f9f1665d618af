package workspace

import (
	"context"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/lsp/source"
	"github.com/purser-dev/purser/pkg/inventory"
)

// A hierarchy is the files of one target.
type hierarchy struct {
	files    []int // their places in Files, in merge order, so the target is last
	volatile bool  // it may change with any parameter
}

func (s *Snapshot) hierarchy(ctx context.Context, target int) *hierarchy {
	if h := s.hierarchies[target].Load(); h != nil {
		return h
	}
	includes, err := s.Inventory.Includes(ctx, s.Files[target].Name)
	h, open := &hierarchy{files: make([]int, 0, len(includes)+1), volatile: err != nil}, s.Inventory.Syntax().Open
	slices.SortFunc(includes, func(a, b inventory.Include) int { return a.Order - b.Order })
	for _, include := range includes {
		h.volatile = h.volatile || strings.Contains(include.Written, open)
		if class, listed := s.classes[include.Class]; listed && include.Order > 0 {
			h.files = append(h.files, class)
		}
	}
	if h.files = append(h.files, target); ctx.Err() == nil {
		s.hierarchies[target].Store(h)
	}
	return h
}

// Hierarchies returns the files of each target, as places in Files, in merge order. They must not be changed.
func (s *Snapshot) Hierarchies(ctx context.Context) ([][]int, error) {
	all := make([][]int, s.targets)
	return all, Each(ctx, len(all), func(i int) { all[i] = s.hierarchy(ctx, i).files })
}

// using returns the hierarchies that d is part of.
func (s *Snapshot) using(ctx context.Context, d *source.Document) ([][]int, error) {
	own := s.byPath[d.Path]
	if d.IsTarget {
		return [][]int{s.hierarchy(ctx, own).files}, context.Cause(ctx)
	}
	all, err := s.Hierarchies(ctx)
	return slices.DeleteFunc(all, func(files []int) bool { return !slices.Contains(files, own) }), err
}

// Users returns the names of the targets that d is part of.
func (s *Snapshot) Users(ctx context.Context, d *source.Document) ([]string, error) {
	using, err := s.using(ctx, d)
	names := make([]string, len(using))
	for i, files := range using {
		names[i] = s.Files[files[len(files)-1]].Name
	}
	return names, err
}

// Related returns the files that some target merges with d, those that win first. For a class that none uses, they are all files.
func (s *Snapshot) Related(ctx context.Context, d *source.Document) ([]*source.Document, error) {
	using, err := s.using(ctx, d)
	if len(using) == 0 || err != nil {
		return s.Documents(ctx)
	}
	var related []*source.Document
	seen := make([]bool, len(s.Files))
	for _, files := range using {
		for _, file := range slices.Backward(files) {
			if !seen[file] {
				seen[file], related = true, append(related, s.document(file))
			}
		}
	}
	return related, nil
}
