package jsonnet

import (
	"slices"
	"strings"

	"github.com/google/go-jsonnet/ast"
)

// Up to this many members, a scan is faster than a binary search.
const fewMembers = 12

// An object is a stack of layers: one for each operand of the + that made it.
type object struct {
	own     [1]layer // unless it is a sum
	sum     *sum
	from    mark
	asserts bool // a layer has assertions
	checked bool // they have been started
}

// A layer is the fields of one literal as part of one object, which is their self.
//
// Its frame leads to the variables around the literal. The slots are made on first use:
// the template's, and then one for the value of each member.
type layer struct {
	frame
	shape *shape
}

// A shape lists the members of a layer. All objects from a literal with fixed names share one.
type shape struct {
	members []member // sorted by name
	visible []ref
	// template is nil if the values do not depend on self. They are then in the slots, which all sums share.
	template *template
	removes  *removal
	look     func(name string) // see Data
}

// note reports a look for a name, or with "" at all of them.
func (s *shape) note(name string) {
	if s.look != nil {
		s.look(name)
	}
}

// A template is the part of a literal that is not its fields.
type template struct {
	size        int // of the frame
	self, layer int // the slots that hold these, or unused
	asserts     []code
}

const unused = -1

// A member is a name with the means to compute its value, unless that is already in its slot.
type member struct {
	name  string
	key   mark
	field *field
	env   *frame // the turn of the comprehension that made it
	datum mark   // what to convert, in a mapping from outside
}

// A field is the code of a member.
type field struct {
	expr
	hide ast.ObjectFieldHide
	plus bool
}

// A ref points to a member of an object.
type ref struct{ layer, index int32 }

func (m member) hiding() ast.ObjectFieldHide {
	if m.field == nil {
		return ast.ObjectFieldInherit
	}
	return m.field.hide
}

func (m member) isHidden() bool { return m.hiding() == ast.ObjectFieldHidden }

// firstRefs is a constant: what is visible in a small shape that hides nothing.
var firstRefs = func() (refs [64]ref) {
	for i := range refs {
		refs[i].index = int32(i)
	}
	return refs
}()

// newShape takes sorted members.
func newShape(members []member, t *template) *shape {
	s := &shape{members: members, template: t}
	if len(members) <= len(firstRefs) && !slices.ContainsFunc(members, member.isHidden) {
		s.visible = firstRefs[:len(members)]
		return s
	}
	for i := range members {
		if !members[i].isHidden() {
			s.visible = append(s.visible, ref{index: int32(i)})
		}
	}
	return s
}

func compareMembers(a, b member) int { return strings.Compare(a.name, b.name) }

// sortMembers returns a member whose name occurs twice, if one does.
func sortMembers(members []member) (repeated *member) {
	inOrder := 1
	for inOrder < len(members) && members[inOrder-1].name < members[inOrder].name {
		inOrder++
	}
	if inOrder >= len(members) {
		return nil
	}
	slices.SortStableFunc(members, compareMembers)
	for i := 1; i < len(members); i++ {
		if members[i].name == members[i-1].name {
			return &members[i]
		}
	}
	return nil
}

func newObject(from mark, s *shape, env *frame) *object {
	return &object{own: [1]layer{{frame{up: env}, s}}, from: from, asserts: len(s.template.asserts) > 0}
}

// plainObject returns an object whose values do not depend on self. The members are sorted.
func plainObject(from mark, members []member, values []val) *object {
	return &object{own: [1]layer{{frame{slots: values}, newShape(members, nil)}}, from: from}
}

// An objectBuilder makes a plain object of members that are added in the order of their names.
type objectBuilder struct {
	members []member
	values  []val
}

// add takes the name and position of another object's member.
func (b *objectBuilder) add(like *member, v val) {
	b.members, b.values = append(b.members, member{name: like.name, key: like.key}), append(b.values, v)
}

func (b *objectBuilder) object(from mark) *object { return plainObject(from, b.members, b.values) }

// find returns the index of a member, or -1.
func (s *shape) find(name string) int {
	s.note(name)
	low, high := 0, len(s.members)
	for high-low > fewMembers {
		if middle := (low + high) / 2; s.members[middle].name <= name {
			low = middle
		} else {
			high = middle
		}
	}
	for i := low; i < high; i++ {
		if s.members[i].name == name {
			return i
		}
	}
	return -1
}

// layers returns the layers from left to right.
func (o *object) layers() []layer {
	if o.sum == nil {
		return o.own[:]
	}
	return o.sum.flattened()
}

func (o *object) member(r ref) *member { return &o.layers()[r.layer].shape.members[r.index] }

// find returns the rightmost member of a name, hidden or not.
func (o *object) find(name string) (ref, bool) {
	if o.sum != nil {
		return o.sum.find(name)
	}
	i := o.own[0].shape.find(name)
	return ref{index: int32(i)}, i >= 0
}

// findBelow is find among the layers to the left of one, which are its super.
func (o *object) findBelow(above int, name string) (ref, bool) {
	return findIn(o.layers()[:above], name)
}

// findVisible is find for a field that is not hidden.
func (o *object) findVisible(name string) (ref, bool) {
	top, found := o.find(name)
	if !found || top.layer == 0 || o.member(top).hiding() != ast.ObjectFieldInherit {
		return top, found && !o.member(top).isHidden()
	}
	for r := range definitions(o.layers(), name) {
		if hide := o.member(r).hiding(); hide != ast.ObjectFieldInherit {
			return top, hide == ast.ObjectFieldVisible
		}
	}
	return top, true
}

// visible returns the fields that are not hidden, sorted by name. The slice is shared.
func (o *object) visible() []ref {
	if o.sum == nil {
		o.own[0].shape.note("")
		return o.own[0].shape.visible
	}
	return o.sum.listed().visible
}

// all is visible with the hidden fields too.
func (o *object) all() []ref {
	if o.sum != nil {
		return o.sum.listed().all
	}
	o.own[0].shape.note("")
	refs := make([]ref, len(o.own[0].shape.members))
	for i := range refs {
		refs[i].index = int32(i)
	}
	return refs
}

func (o *object) names(refs []ref) []string {
	names := make([]string, len(refs))
	for i, r := range refs {
		names[i] = o.member(r).name
	}
	return names
}
