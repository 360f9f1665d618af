package jsonnet

// A tomlWriter writes for std.manifestTomlEx.
type tomlWriter struct {
	walk
	indent string
	out    []byte
}

func (t *tomlWriter) write(pieces ...string) {
	for _, piece := range pieces {
		t.out = append(t.out, piece...)
	}
	t.out = t.withRoom(t.out)
}

func tomlKey(name string) string {
	switch {
	case name == "":
		return "''"
	case hasOnly(name, letters+digits+"_-"):
		return name
	}
	return string(appendQuoted(nil, name, false))
}

// table writes the plain fields of an object and then its sections, whose names start with prefix.
func (t *tomlWriter) table(o *object, prefix, margin string) {
	var sections []ref
	separator := ""
	for _, r := range o.visible() {
		if v := t.intoField(o, r); t.isSection(v) {
			sections = append(sections, r)
		} else {
			t.write(separator, margin, tomlKey(o.member(r).name), " = ")
			t.value(v, "\n"+margin+t.indent, "\n"+margin)
			separator = "\n"
		}
		t.up()
	}
	for _, r := range sections {
		name := prefix + tomlKey(o.member(r).name)
		switch v := t.intoField(o, r).(type) {
		case *object:
			t.section(v, "[", name, "]", margin)
		case *array:
			for i := range v.items {
				t.section(t.intoItem(v, i).(*object), "[[", name, "]]", margin)
				t.up()
			}
		}
		t.up()
	}
}

func (t *tomlWriter) isSection(v val) bool {
	a, ok := v.(*array)
	if !ok {
		return v.kind() == objectKind
	}
	for i := range a.items {
		if t.force(nil, &a.items[i]).kind() != objectKind {
			return false
		}
	}
	return len(a.items) > 0
}

func (t *tomlWriter) section(o *object, open, name, end, margin string) {
	t.write("\n\n", margin, open, name, end)
	if len(o.visible()) > 0 {
		t.write("\n")
	}
	t.table(o, name+".", margin+t.indent)
}

// value takes the space that an array has before each item and before its end.
func (t *tomlWriter) value(v val, beforeItem, beforeEnd string) {
	switch v := v.(type) {
	case *null:
		panic(failf(nil, "TOML cannot hold the null at %s", t.where()))
	case *text:
		t.out = appendQuoted(t.out, v.String(), false)
	case *array:
		t.array(v, beforeItem, beforeEnd)
	case *object:
		t.write("{ ")
		separator := ""
		for _, r := range v.visible() {
			t.write(separator, tomlKey(v.member(r).name), " = ")
			t.value(t.intoField(v, r), " ", " ")
			t.up()
			separator = ", "
		}
		t.write(" }")
	default:
		t.out = appendScalar(t.out, v, false)
	}
}

func (t *tomlWriter) array(a *array, beforeItem, beforeEnd string) {
	if len(a.items) == 0 {
		t.write("[]")
		return
	}
	separator := "["
	for i := range a.items {
		t.write(separator, beforeItem)
		t.value(t.intoItem(a, i), " ", " ")
		t.up()
		separator = ","
	}
	t.write(beforeEnd, "]")
}
