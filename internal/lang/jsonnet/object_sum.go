package jsonnet

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
	"strings"

	"github.com/google/go-jsonnet/ast"
)

// Beyond this many layers, a sum that is searched often lists its fields and searches the list.
const fewLayers = 8

// A sum is the result of + on objects. Most are only added to again, so it has no layers until it is read.
type sum struct {
	left, right *object
	count       int
	layers      []layer

	all, visible []ref // nil until they are listed
	searches     int
	reading      *work
}

// A removal is a layer that std.objectRemoveKey adds. It hides a name in the layers just below it,
// but not from the super of those layers.
type removal struct {
	name   string
	layers int
}

func (o *object) layerCount() int {
	if o.sum == nil {
		return 1
	}
	return o.sum.count
}

func (e *evaluation) joinObjects(at mark, left, right *object) *object {
	count := left.layerCount() + right.layerCount()
	if count > maxLayers {
		panic(failf(at, "an object would be the sum of more than %d others", maxLayers))
	}
	return &object{sum: &sum{left: left, right: right, count: count, reading: &e.work}, from: at, asserts: left.asserts || right.asserts}
}

func (e *evaluation) withoutField(at mark, o *object, name string) *object {
	cover := plainObject(at, nil, nil)
	cover.own[0].shape.removes = &removal{name, o.layerCount()}
	return e.joinObjects(at, o, cover)
}

func (s *sum) flattened() []layer {
	if s.layers == nil {
		s.flatten()
	}
	return s.layers
}

func (s *sum) flatten() {
	s.reading.spend(s.count, layerWork)
	layers := make([]layer, 0, s.count)
	for pending := append(make([]*object, 0, 16), s.right, s.left); len(pending) > 0; {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if next.sum != nil && next.sum.layers == nil {
			pending = append(pending, next.sum.right, next.sum.left)
			continue
		}
		for _, l := range next.layers() {
			if l.shape.template != nil {
				l.slots = nil // they were computed for another self
			}
			layers = append(layers, l)
		}
	}
	s.layers, s.left, s.right = layers, nil, nil
}

// definitions returns the members of a name, from right to left.
func definitions(layers []layer, name string) iter.Seq[ref] {
	return func(yield func(ref) bool) {
		for i := len(layers) - 1; i >= 0; i-- {
			s := layers[i].shape
			if s.removes != nil && s.removes.name == name {
				i -= s.removes.layers
			} else if index := s.find(name); index >= 0 && !yield(ref{int32(i), int32(index)}) {
				return
			}
		}
	}
}

func findIn(layers []layer, name string) (ref, bool) {
	for r := range definitions(layers, name) {
		return r, true
	}
	return ref{}, false
}

func (s *sum) find(name string) (ref, bool) {
	layers := s.flattened()
	if s.searches++; len(layers) <= fewLayers || s.searches <= 4*fewLayers && s.all == nil {
		r, found := findIn(layers, name)
		s.reading.spend(len(layers)-int(r.layer), layerWork)
		return r, found
	}
	all := s.listed().all
	i, found := slices.BinarySearchFunc(all, name, func(r ref, name string) int { return strings.Compare(s.member(r).name, name) })
	if !found {
		return ref{}, false
	}
	return all[i], true
}

func (s *sum) member(r ref) *member { return &s.layers[r.layer].shape.members[r.index] }

// listed fills in all and visible.
func (s *sum) listed() *sum {
	if s.all != nil {
		return s
	}
	refs := s.everyMember()
	s.reading.spend(len(refs)*bits.Len(uint(len(refs))), 3*compareWork)
	slices.SortFunc(refs, func(a, b ref) int {
		return cmp.Or(strings.Compare(s.member(a).name, s.member(b).name), int(b.layer-a.layer))
	})
	s.all, s.visible = refs[:0], make([]ref, 0, len(refs))
	for i := 0; i < len(refs); {
		// The rightmost member of a name gives the value, and the rightmost :: or ::: the visibility.
		top, hide := refs[i], ast.ObjectFieldInherit
		for name := s.member(top).name; i < len(refs) && s.member(refs[i]).name == name; i++ {
			if hide == ast.ObjectFieldInherit {
				hide = s.member(refs[i]).hiding()
			}
		}
		if s.all = append(s.all, top); hide != ast.ObjectFieldHidden {
			s.visible = append(s.visible, top)
		}
	}
	return s
}

// everyMember returns the members of all layers, less those that were removed.
func (s *sum) everyMember() []ref {
	count := 0
	for _, l := range s.flattened() {
		l.shape.note("")
		count += len(l.shape.members)
	}
	refs := make([]ref, 0, count)
	var removedDownTo map[string]int
	for i, l := range slices.Backward(s.layers) {
		if r := l.shape.removes; r != nil {
			if removedDownTo == nil {
				removedDownTo = map[string]int{}
			}
			if lowest, ok := removedDownTo[r.name]; !ok || i-r.layers < lowest {
				removedDownTo[r.name] = i - r.layers
			}
		}
		for index := range l.shape.members {
			if lowest, ok := removedDownTo[l.shape.members[index].name]; !ok || i < lowest {
				refs = append(refs, ref{int32(i), int32(index)})
			}
		}
	}
	return refs
}
