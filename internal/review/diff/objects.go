package diff

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/review/manifest"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/value"
)

// A filedDocument is a Kubernetes object or other data, and where it stands.
type filedDocument struct {
	manifest.Document
	file  string // from the target's folder
	route string
}

// items returns the objects of a List, or of an array that holds nothing else.
func (d filedDocument) items() (all []filedDocument) {
	members, _ := d.Members()
	for _, member := range members {
		if !member.IsObject() {
			return nil
		}
		all = append(all, filedDocument{member, d.file, d.route + separator + strings.Join(member.Route, separator)})
	}
	return all
}

// sortOut keeps the objects of a side's file, which may be nil, and returns its other documents.
func (o *outputComparer) sortOut(side int, name string, f *file) (others []filedDocument) {
	if f == nil {
		return nil
	}
	for i, v := range f.documents {
		o.censor.learn(v, exposure{})
		d := filedDocument{manifest.Document{Value: v}, name, routeTo(f.Name, i)}
		if items := d.items(); items != nil {
			o.objects[side] = append(o.objects[side], items...)
		} else if d.IsObject() {
			o.objects[side] = append(o.objects[side], d)
		} else if !v.IsNull() {
			others = append(others, d)
		}
	}
	return others
}

// An objectKey leaves out the namespace, which often follows the target, and the file. A folder is what gets applied.
type objectKey struct{ folder, kind, name string }

func (d filedDocument) folder() string { return filepath.ToSlash(filepath.Dir(d.file)) }

// keys leaves out the folder too where a side has no two objects of that kind and name, so that one can move.
func (o *outputComparer) keys() func(filedDocument) objectKey {
	counts := [2]map[objectKey]int{{}, {}}
	for side, all := range o.objects {
		for _, d := range all {
			counts[side][objectKey{kind: d.KindName(), name: d.Name()}]++
		}
	}
	return func(d filedDocument) objectKey {
		key := objectKey{kind: d.KindName(), name: d.Name()}
		if max(counts[0][key], counts[1][key]) > 1 {
			key.folder = d.folder()
		}
		return key
	}
}

// compareObjects looks into objects of the same text only if the refs behind their tags may have changed.
func (o *outputComparer) compareObjects(ctx context.Context, refsMayDiffer bool) {
	var keys []objectKey
	namesakes, namespaces := map[objectKey][2][]filedDocument{}, [2]map[[2]string]map[string]bool{{}, {}}
	keyOf := o.keys()
	for _, side := range []int{1, 0} {
		for _, d := range o.objects[side] {
			key := keyOf(d)
			both, known := namesakes[key]
			if both[side] = append(both[side], d); !known {
				keys = append(keys, key)
			}
			namesakes[key] = both
			title := [2]string{d.KindName(), d.Name()}
			if namespaces[side][title] == nil {
				namespaces[side][title] = map[string]bool{}
			}
			namespaces[side][title][d.Namespace()] = true
		}
	}
	for _, key := range keys {
		title := [2]string{key.kind, key.name}
		o.compareNamesakes(ctx, namesakes[key], len(namespaces[0][title]) > 1 || len(namespaces[1][title]) > 1, refsMayDiffer)
	}
}

func (o *outputComparer) compareNamesakes(ctx context.Context, both [2][]filedDocument, byNamespace, refsMayDiffer bool) {
	title := func(d filedDocument) string {
		if byNamespace && d.Namespace() != "" {
			return o.now.named(d.KindName() + " " + d.Namespace() + "/" + d.Name())
		}
		return o.now.named(d.KindName() + " " + d.Name())
	}
	reportWhole := func(kind compile.DifferenceKind, d filedDocument) {
		o.findings = append(o.findings, finding{change{kind: kind}, d.file, title(d), d.route, true})
	}
	left := both[0]
	for _, now := range both[1] {
		i := slices.IndexFunc(left, func(old filedDocument) bool { return title(old) == title(now) })
		if i < 0 {
			reportWhole(compile.Added, now)
			continue
		}
		if left[i].folder() != now.folder() {
			moved := change{kind: compile.Changed, note: "it is now in " + now.folder() + "/, not in " + left[i].folder() + "/"}
			o.findings = append(o.findings, finding{moved, now.file, title(now), now.route, true})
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
