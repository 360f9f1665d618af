package diff

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/value"
)

// A document is a Kubernetes object or other data, and where it stands.
type document struct {
	value.Value
	file  string // from the target's folder
	route string
}

func (d document) name() string      { return d.Get("metadata").Get("name").Text() }
func (d document) namespace() string { return d.Get("metadata").Get("namespace").Text() }
func (d document) kind() string      { return d.Get("kind").Text() }

func (d document) isObject() bool {
	return d.Get("apiVersion").Text() != "" && d.kind() != "" && d.name() != ""
}

// items returns the objects of a List, or of an array that holds nothing else.
func (d document) items() (all []document) {
	items, route := d.Items(), d.route
	if strings.HasSuffix(d.kind(), "List") && !d.isObject() {
		items, route = d.Get("items").Items(), route+separator+"items"
	}
	for i, item := range items {
		all = append(all, document{item, d.file, route + separator + strconv.Itoa(i)})
	}
	if slices.ContainsFunc(all, func(item document) bool { return !item.isObject() }) {
		return nil
	}
	return all
}

// sortOut keeps the objects of a side's file, which may be nil, and returns its other documents.
func (o *outputComparer) sortOut(side int, name string, f *file) (others []document) {
	if f == nil {
		return nil
	}
	for i, v := range f.documents {
		o.censor.learn(v, exposure{})
		d := document{v, name, routeTo(f.Name, i)}
		if items := d.items(); items != nil {
			o.objects[side] = append(o.objects[side], items...)
		} else if d.isObject() {
			o.objects[side] = append(o.objects[side], d)
		} else if !v.IsNull() {
			others = append(others, d)
		}
	}
	return others
}

// An objectKey leaves out the namespace, which often follows the target, and the file. A folder is what gets applied.
type objectKey struct{ folder, kind, name string }

func (d document) key() objectKey { return objectKey{filepath.Dir(d.file), d.kind(), d.name()} }

// compareObjects looks into objects of the same text only if the refs behind their tags may have changed.
func (o *outputComparer) compareObjects(ctx context.Context, refsMayDiffer bool) {
	var keys []objectKey
	namesakes, namespaces := map[objectKey][2][]document{}, [2]map[[2]string]map[string]bool{{}, {}}
	for _, side := range []int{1, 0} {
		for _, d := range o.objects[side] {
			both, known := namesakes[d.key()]
			if both[side] = append(both[side], d); !known {
				keys = append(keys, d.key())
			}
			namesakes[d.key()] = both
			title := [2]string{d.kind(), d.name()}
			if namespaces[side][title] == nil {
				namespaces[side][title] = map[string]bool{}
			}
			namespaces[side][title][d.namespace()] = true
		}
	}
	for _, key := range keys {
		title := [2]string{key.kind, key.name}
		o.compareNamesakes(ctx, namesakes[key], len(namespaces[0][title]) > 1 || len(namespaces[1][title]) > 1, refsMayDiffer)
	}
}

func (o *outputComparer) compareNamesakes(ctx context.Context, both [2][]document, byNamespace, refsMayDiffer bool) {
	title := func(d document) string {
		if byNamespace && d.namespace() != "" {
			return o.now.named(d.kind() + " " + d.namespace() + "/" + d.name())
		}
		return o.now.named(d.kind() + " " + d.name())
	}
	reportWhole := func(kind compile.DifferenceKind, d document) {
		o.findings = append(o.findings, finding{change{kind: kind}, d.file, title(d), d.route, true})
	}
	left := both[0]
	for _, now := range both[1] {
		i := slices.IndexFunc(left, func(old document) bool { return title(old) == title(now) })
		if i < 0 {
			reportWhole(compile.Added, now)
			continue
		}
		if refsMayDiffer || !value.Same(left[i].Value, now.Value) {
			o.compareDocuments(ctx, title(now), left[i].Value, now)
		}
		left = slices.Delete(left, i, i+1)
	}
	for _, old := range left {
		reportWhole(compile.Removed, old)
	}
}
