package fetch

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// An item is one entry of kapitan.dependencies that this run fetches.
type item struct {
	entry        value.Value
	kind, source string
	output       string // absolute
	force        bool
	payload      *payload // once it is downloaded
}

func selectItems(dependencies []value.Value, o Options) []*item {
	type identity struct{ source, output string }
	var distinct, selected []*item
	seen := map[identity]*item{}
	for _, entry := range dependencies {
		it := &item{entry: entry, kind: entry.Get("type").Text(), source: entry.Get("source").Text()}
		it.output = absolute(o.OutputPath, it.text("output_path"))
		id := identity{it.source, it.output}
		if seen[id] == nil {
			seen[id] = it
			distinct = append(distinct, it)
		}
		if o.Force || entry.Get("force_fetch").Bool() {
			seen[id].force = true
		}
	}
	for _, it := range distinct {
		if it.force || o.Fetch && !it.isFetchedChart() {
			selected = append(selected, it)
		}
	}
	return selected
}

// A chart is all or nothing: files of a newer version must not be mixed into an older one.
func (it *item) isFetchedChart() bool {
	_, err := os.Stat(it.output)
	return it.kind == "helm" && err == nil
}

func absolute(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

// groupBySource puts together the items that one download serves.
func groupBySource(items []*item) [][]*item {
	var groups [][]*item
	index := map[string]int{}
	for _, it := range items {
		parts := []value.Value{value.NewString(it.source), value.NewBool(it.kind == "git")}
		for _, key := range []string{"chart_name", "version", "helm_path", "insecure", "tls_verify"} {
			parts = append(parts, it.entry.Get(key))
		}
		id := pyfmt.Repr(value.NewList(parts...))
		if _, ok := index[id]; !ok {
			index[id] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[id]] = append(groups[index[id]], it)
	}
	return groups
}

func (it *item) text(key string) string { return it.entry.Get(key).Text() }

// name returns the source as messages show it.
func (it *item) name() string {
	name := withoutCredentials(it.source)
	if chart := it.text("chart_name"); chart != "" {
		return chart + " from " + name
	}
	return name
}

// errorAt returns an error at one of the item's keys.
func (it *item) errorAt(key, format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(it.entry.Get(key).Pos(), format, args...)
}

// failed returns err as the item's failure, without the credentials that its source may hold.
func (it *item) failed(err error) error {
	cause := diag.All(err)[0]
	return &diag.Diagnostic{
		Pos:     cmp.Or(cause.Pos, it.entry.Get("source").Pos(), it.entry.Pos()),
		Message: "cannot fetch " + it.name() + ": " + hideCredentials(cause.Message, it.source),
		Detail:  hideCredentials(cause.Detail, it.source),
		Hint:    hideCredentials(cause.Hint, it.source),
		Private: withoutCredentials(it.source) != it.source,
	}
}
