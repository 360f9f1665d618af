package jsonnet

import (
	"github.com/google/go-jsonnet"
	"github.com/google/go-jsonnet/ast"
)

// go-jsonnet's default of 500 frames is too few to write out an inventory at the nesting limit.
const maxFrames = 5000

// A machine is a VM that evaluates our syntax trees.
//
// A VM takes imports as text and parses them itself. So the importer answers every import with
// the same stub, takes the VM's parse of it, and grafts the real tree into that. The VM then
// shares parses with all others, and a path may have new content in each evaluation.
type machine struct {
	vm       *jsonnet.VM
	stub     jsonnet.Contents
	stubs    map[string]*ast.Conditional // by the name under which the VM caches them
	modules  map[string]*module          // those that this run has grafted
	resolved map[importSite]string
	helpers  map[string]ast.Node
	run      *run
}

type importSite struct{ from, path string }

// A run is one attempt at a Program.
type run struct {
	*Program
	parses *parseCache
	how    rewrites

	traces  traceLog
	fields  []string // what the probed object has
	result  any
	printed string
	err     error
	cause   error // what a function of the Program, or the parser, returned
}

func newMachine() *machine {
	m := &machine{
		vm:       jsonnet.MakeVM(),
		stub:     jsonnet.MakeContents("if true then null"),
		stubs:    map[string]*ast.Conditional{},
		modules:  map[string]*module{},
		resolved: map[importSite]string{},
	}
	m.vm.MaxStack = maxFrames
	m.vm.Importer(m)
	for _, native := range fastNatives() {
		m.define(native)
	}
	m.define(Native{"$result", params("result"), func(args []any) (any, error) {
		m.run.result = args[0]
		return nil, nil
	}})
	m.define(Native{"$part", params("module", "number"), func(args []any) (any, error) {
		return m.modules[args[0].(string)].parts[int(args[1].(float64))](), nil
	}})
	m.define(Native{"$fields", params("names"), func(args []any) (any, error) { return nil, m.run.noteFields(args[0]) }})
	m.helpers = map[string]ast.Node{
		"$format": m.computed("$format", params("str", "vals"), func(format string) ast.Node { return formatted(format, variable("vals")) }),
		"$data":   m.computed("$data", params("key"), func(key string) ast.Node { return link(dataLink, key) }),
	}
	return m
}

func (m *machine) define(native Native) {
	m.vm.NativeFunction(&jsonnet.NativeFunction{Name: native.Name, Params: native.Params, Func: func(args []any) (any, error) {
		result, err := native.Call(args)
		if err != nil {
			m.run.cause = err // the VM keeps only its text
		}
		return result, err
	}})
}

// computed returns a function whose body is made at each call, from its first argument.
// The VM reads a branch right after the condition, so the condition can be a native that writes the branch.
func (m *machine) computed(name string, parameters []ast.Identifier, body func(first string) ast.Node) ast.Node {
	choice := &ast.Conditional{Cond: call(link(nativeLink, name), variable(parameters[0])), BranchTrue: null(), BranchFalse: null()}
	m.define(Native{name, parameters[:1], func(args []any) (any, error) {
		first, _ := args[0].(string)
		choice.BranchTrue = analyzed(body(first))
		return true, nil
	}})
	return analyzed(function(parameters, choice))
}

func (m *machine) evaluate(r *run, printed bool) {
	m.run = r
	defer m.reset()
	for name, text := range r.Vars {
		m.vm.ExtVar(name, text)
	}
	m.vm.ExtNode("$data", m.helpers["$data"])
	for _, native := range r.Natives {
		m.define(native)
	}
	m.vm.SetTraceOut(&r.traces)

	main := variable("main")
	result := local("main", link(mainLink, ""), when(hasType(main, "function"), call(main), main))
	if !printed {
		result = call(link(nativeLink, "$result"), result)
	}
	r.printed, r.err = m.vm.Evaluate(analyzed(result))
}

// reset drops the values of imports too, so the next evaluation asks for each of them again.
func (m *machine) reset() {
	m.vm.ExtReset()
	for name := range m.modules {
		m.stubs[name].BranchTrue = nil
	}
	clear(m.modules)
	clear(m.resolved)
	m.run = nil
}

// Import is the VM's importer.
func (m *machine) Import(from, path string) (jsonnet.Contents, string, error) {
	site := importSite{from, path}
	if name, ok := m.resolved[site]; ok {
		return m.stub, name, nil
	}
	kind, rest := linkKind(path[0]), path[1:]
	if kind == stubLink {
		return m.stub, rest, nil
	}
	name, err := m.resolve(kind, from, rest)
	if err != nil {
		m.run.cause = err
		return jsonnet.Contents{}, "", err
	}
	m.resolved[site] = name
	return m.stub, name, nil
}

// resolve grafts what a link leads to, and returns the name under which the VM caches its value.
func (m *machine) resolve(kind linkKind, from, name string) (string, error) {
	r := m.run
	file := r.Main
	switch kind {
	case stdLink, stockLink, nativeLink, helperLink, dataLink:
		return m.graft(string(kind)+name, func(into *module) error { return m.builtIn(into, kind, name) })
	case codeLink, textLink, bytesLink:
		var err error
		if file, err = r.Import(from, name); err != nil {
			return "", err
		}
	}
	if kind == textLink || kind == bytesLink {
		return m.graft(string(kind)+file.Path, func(into *module) error { return r.embed(into, file, kind) })
	}
	return m.graft(file.Path, func(into *module) (err error) {
		*into, err = r.parse(file)
		return err
	})
}

func (m *machine) builtIn(into *module, kind linkKind, name string) error {
	switch {
	case kind == dataLink:
		data, err := m.run.Data(name)
		if err == nil {
			*into = data.module(into.name)
		}
		return err
	case kind == nativeLink:
		into.tree = call(stdField("native"), text(name))
	case kind == helperLink:
		into.tree = m.helpers[name]
	case kind == stdLink && replacements()[name] != nil:
		into.tree = replacements()[name]
	default:
		into.tree = stdField(name)
	}
	return nil
}

func (m *machine) graft(name string, build func(into *module) error) (string, error) {
	if m.modules[name] != nil {
		return name, nil
	}
	if m.stubs[name] == nil {
		parsed, _, err := m.vm.ImportAST("", string(stubLink)+name)
		if err != nil {
			return "", err
		}
		m.stubs[name] = parsed.(*ast.Conditional)
	}
	built := &module{name: name}
	err := build(built)
	m.modules[name], m.stubs[name].BranchTrue = built, built.tree
	return name, err
}
