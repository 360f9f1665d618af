package jsonnet

import (
	"slices"
	"sync"

	"github.com/google/go-jsonnet/ast"
	"github.com/google/go-jsonnet/astgen"
)

// A library is the standard library of one mode: go-jsonnet's definitions in Jsonnet, and natives in front of them.
type library struct {
	once        sync.Once
	mode        Mode
	natives     map[string]*function
	definitions map[string]func() code // each compiles on first use
	shape       *shape
}

func (l *library) ready(mode Mode) *library {
	l.once.Do(func() { l.build(mode) })
	return l
}

func (l *library) build(mode Mode) {
	l.mode, l.natives, l.definitions = mode, map[string]*function{}, map[string]func() code{}
	natives := slices.Concat(coreNatives(), numberNatives(), textNatives(), arrayNatives(), setNatives(), objectNatives(), encodingNatives())
	builtIn := map[string]bool{}
	for _, n := range natives {
		name, fn := n.function(mode)
		l.natives[name], builtIn[name] = fn, n.standing.isBuiltIn(mode)
	}
	c, fields := &compiler{library: l}, resugar(astgen.StdAst)
	inside := c.enterObject(fields, scope{layout: &layout{}})
	t := inside.object.template
	t.size = inside.layout.size // the definitions are functions, so they add no slots

	members := []member{hiddenMember("thisFile", func(_ *evaluation, f *frame) val { return f.up.slots[0] })}
	for _, f := range fields {
		if name, ok := f.Expr1.(*ast.LiteralString); ok {
			l.definitions[name.Value] = sync.OnceValue(func() code { return c.compile(f.Expr2, inside).code })
			if !builtIn[name.Value] {
				members = append(members, hiddenMember(name.Value, l.replaceable(name.Value, t)))
			}
		}
	}
	for name, fn := range l.natives {
		if name[0] != '$' && (builtIn[name] || l.definitions[name] == nil) {
			members = append(members, hiddenMember(name, constant(fn).code))
		}
	}
	slices.SortFunc(members, compareMembers)
	l.shape = newShape(members, t)
}

func hiddenMember(name string, body code) member {
	return member{name: name, field: &field{expr: expr{code: body}, hide: ast.ObjectFieldHidden}}
}

// replaceable returns the code of a function that calls the others through self.
// Its native, if it has one, is right only while nothing has been added to std.
func (l *library) replaceable(name string, t *template) code {
	return func(e *evaluation, f *frame) val {
		if native := l.natives[name]; native != nil && f.slots[t.self].(*object).sum == nil {
			return native
		}
		return l.definitions[name]()(e, f)
	}
}

// newObject returns the std of a file.
func (l *library) newObject(path string) *object {
	return newObject(nil, l.shape, &frame{slots: []val{newText(path)}})
}

// member compiles std.NAME, so that a file needs no std of its own for it.
func (l *library) member(name string) (expr, bool) {
	if native := l.natives[name]; native != nil {
		return constant(native), true
	}
	if l.definitions[name] == nil {
		return expr{}, false
	}
	r := ref{index: int32(l.shape.find(name))}
	return expr{code: func(e *evaluation, _ *frame) val { return e.field(nil, e.plainStd(), r) }}, true
}

func (e *evaluation) plainStd() *object {
	if e.std == nil {
		e.std = e.library.newObject("")
	}
	return e.std
}

// defined returns the library's own definition of a function, whether or not it has a native.
func (e *evaluation) defined(name string) *function {
	return e.library.definitions[name]()(e, &e.plainStd().opened(0).frame).(*function)
}
