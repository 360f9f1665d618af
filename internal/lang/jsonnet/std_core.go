package jsonnet

import (
	"cmp"
	"slices"
	"strings"

	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

func coreNatives() []native {
	return []native{
		{"type(x)", builtIn, func(c call) val { return newText(c.arg(0).kind().String()) }},
		{"isString(v)", shortcut, is(stringKind)},
		{"isNumber(v)", shortcut, is(numberKind)},
		{"isBoolean(v)", shortcut, is(booleanKind)},
		{"isObject(v)", shortcut, is(objectKind)},
		{"isArray(v)", shortcut, is(arrayKind)},
		{"isFunction(v)", shortcut, is(functionKind)},
		{"isNull(x|v)", builtIn, is(nullKind)},
		{"id(x)", builtIn, func(c call) val { return c.arg(0) }},
		{"length(x:string/array/object/function)", builtIn, stdLength},
		{"equals(a|x, b|y)", inGo, func(c call) val { return newBoolean(c.equal(nil, c.arg(0), c.arg(1))) }},
		{"primitiveEquals(a|x, b|y)", builtIn, stdPrimitiveEquals},
		{"xor(x:boolean, y:boolean)", onlyInGo, func(c call) val { return newBoolean(c.boolean(0) != c.boolean(1)) }},
		{"xnor(x:boolean, y:boolean)", onlyInGo, func(c call) val { return newBoolean(c.boolean(0) == c.boolean(1)) }},
		{"mod(a:string/number, b)", shortcut, func(c call) val { return c.mod(nil, c.arg(0), c.arg(1)) }},
		{"extVar(x:string)", builtIn, stdExtVar},
		{"native(name|x:string)", builtIn, stdNative},
		{"trace(str:string, rest)", builtIn, stdTrace},
	}
}

func is(k kind) func(call) val {
	return func(c call) val { return newBoolean(c.arg(0).kind() == k) }
}

func stdLength(c call) val {
	switch v := c.arg(0).(type) {
	case *text:
		return newInt(v.length())
	case *array:
		return newInt(len(v.items))
	case *object:
		return newInt(len(v.visible()))
	}
	count := 0
	for _, p := range c.function(0).params {
		if p.isRequired() || c.Mode == CPP {
			count++
		}
	}
	return newInt(count)
}

func stdPrimitiveEquals(c call) val {
	if k := c.arg(0).kind(); k == c.arg(1).kind() && k&(arrayKind|objectKind) != 0 {
		panic(failf(nil, "std.primitiveEquals cannot compare %ss", k))
	}
	return newBoolean(c.equal(nil, c.arg(0), c.arg(1)))
}

func stdExtVar(c call) val {
	s, ok := c.Vars[c.string(0)]
	if !ok {
		panic(failf(nil, "undefined external variable: %s", c.string(0)).
			withHint("compile sets only target, and eval sets those of --vars; read other values from the inventory"))
	}
	return decodedText([]byte(s))
}

func stdNative(c call) val {
	name := c.string(0)
	i := slices.IndexFunc(c.Natives, func(n Native) bool { return n.Name == name })
	if i < 0 {
		return nullValue
	}
	n := &c.Natives[i]
	params := make([]parameter, len(n.Params))
	for i := range params {
		params[i].name = n.Params[i]
	}
	p := newPrototype(nil, params)
	p.eager, p.body = len(params), n.call
	return &function{prototype: p}
}

func (n *Native) call(e *evaluation, f *frame) val {
	args := make([]value.Value, len(f.slots))
	for i := range args {
		(&walk{evaluation: e}).export(&args[i], e.force(nil, &f.slots[i]), new(value.Value))
	}
	result, err := n.Call(args)
	if err != nil {
		panic(&failure{err: err})
	}
	return e.convertData(result)
}

func stdTrace(c call) val {
	pos := positionOf(c.here())
	first, more, _ := strings.Cut(c.string(0), "\n")
	c.Trace(diag.Notef(diag.Pos{File: cmp.Or(pos.File, c.Display(c.Main.Path)), Line: pos.Line}, "trace: %s", first).WithDetail(more))
	return c.arg(1)
}
