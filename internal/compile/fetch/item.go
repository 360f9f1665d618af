package fetch

import (
	"cmp"
	"path"
	"path/filepath"

	"github.com/purser-dev/purser/internal/compile/fetch/lockfile"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/settings"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// An item is one entry of kapitan.dependencies.
type item struct {
	lockfile.Pin
	access
	force  bool
	output string      // absolute
	entry  value.Value // for positions

	// What a fetch starts from.
	locked   *lockfile.Entry   // to follow, rather than resolve the pin again
	previous []*lockfile.Entry // whose files it replaces
	want     lockfile.Resolution

	// Once it is downloaded.
	payload  *payload
	got      lockfile.Entry
	warnings []*diag.Diagnostic
}

// access is how a source is reached, which has no bearing on its files.
type access struct {
	url        string // the source with its credentials
	helmPath   string
	insecure   bool
	skipVerify bool
	caFile     string
}

func (f *Fetcher) newItem(d settings.Dependency) *item {
	folder := func(written string) string {
		if written == "" {
			return ""
		}
		return path.Clean(written)
	}
	it := &item{entry: d.Entry, force: f.Fetch == compile.FetchAfresh || d.ForceFetch, output: files.Abs(f.OutputPath, d.OutputPath)}
	it.access = access{url: d.Source, helmPath: d.HelmPath, insecure: d.Insecure, skipVerify: d.SkipVerify}
	if d.CAFile != "" {
		it.caFile = files.Abs(f.Dir, d.CAFile)
	}
	relative, _ := filepath.Rel(f.OutputPath, it.output)
	source, _, query := splitURL(it.url)
	it.Pin = lockfile.Pin{
		Key:  lockfile.Key{OutputPath: filepath.ToSlash(cmp.Or(relative, it.output)), Source: source, Query: digestOfQuery(query)},
		Type: d.Type, Ref: d.Ref, Subdir: folder(d.Subdir), Submodules: d.Submodules, Unpack: d.Unpack, SHA256: d.SHA256,
		ChartName: d.ChartName, Version: d.Version, Subpath: folder(d.Subpath), MediaType: d.MediaType,
	}
	return it
}

// distinct returns the items of dependencies. Of those with one source and output path, the first counts.
func (f *Fetcher) distinct(dependencies []settings.Dependency) (items []*item, overruled []*diag.Diagnostic) {
	seen := map[lockfile.Key]*item{}
	for _, entry := range dependencies {
		it := f.newItem(entry)
		first := seen[it.Key]
		if first == nil {
			seen[it.Key], items = it, append(items, it)
			continue
		}
		first.force = first.force || it.force
		if first.Pin != it.Pin {
			d := it.warningf("this dependency has no effect: the one at %s fetches %s into %s too", first.entry.Pos(), first.name(), it.OutputPath)
			if !f.FirstWins && (first.Ref != it.Ref || first.Version != it.Version || first.SHA256 != it.SHA256) {
				d.Severity = diag.Error // its target would get another version than it asks for
			}
			overruled = append(overruled, d.WithHint("give each an output_path of its own"))
		}
	}
	return items, overruled
}

// groupBySource puts together the items that one download serves.
func groupBySource(items []*item) [][]*item {
	type download struct {
		access
		lockfile.Resolution
		kind, ref, chart, version string
		submodules                bool
	}
	var groups [][]*item
	index := map[download]int{}
	for _, it := range items {
		id := download{it.access, it.want, it.Type, it.Ref, it.ChartName, it.Version, it.Submodules}
		if _, ok := index[id]; !ok {
			index[id] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[id]] = append(groups[index[id]], it)
	}
	return groups
}

// name returns the source as messages show it.
func (it *item) name() string {
	if it.ChartName != "" {
		return it.ChartName + " from " + it.Source
	}
	return it.Source
}

// errorAt returns an error at one of the item's keys.
func (it *item) errorAt(key, format string, args ...any) *diag.Diagnostic {
	d := diag.Errorf(cmp.Or(it.entry.Get(key).Pos(), it.entry.Pos()), format, args...)
	d.Private = it.Source != it.url
	return d
}

func (it *item) warningf(format string, args ...any) *diag.Diagnostic {
	d := it.errorAt("output_path", format, args...)
	d.Severity = diag.Warning
	return d
}

// failed returns err as the item's failure, without the credentials that its source may hold.
func (it *item) failed(err error) error {
	cause := diag.All(err)[0]
	return &diag.Diagnostic{
		Pos:     cmp.Or(cause.Pos, it.entry.Get("source").Pos(), it.entry.Pos()),
		Message: "cannot fetch " + it.name() + ": " + hideCredentials(cause.Message, it.url),
		Detail:  hideCredentials(cause.Detail, it.url),
		Hint:    hideCredentials(cause.Hint, it.url),
		Private: it.Source != it.url,
	}
}
