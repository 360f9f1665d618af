package refs

import (
	"maps"
	"slices"
)

// Names returns the registered types, sorted.
func (r *Registry) Names() []string { return slices.Sorted(maps.Keys(r.types)) }
