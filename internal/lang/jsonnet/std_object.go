package jsonnet

import "slices"

func objectNatives() []native {
	return []native{
		{"objectHasEx(obj:object, fname|f:string, hidden|inc_hidden:boolean)", builtIn, func(c call) val { return has(c, c.boolean(2)) }},
		{"objectHas(~o:object, ~f:string)", shortcut, func(c call) val { return has(c, false) }},
		{"objectHasAll(~o:object, ~f:string)", shortcut, func(c call) val { return has(c, true) }},
		{"objectFieldsEx(obj:object, hidden|inc_hidden:boolean)", builtIn, func(c call) val { return fieldNames(c, c.boolean(1)) }},
		{"objectFields(~o:object)", shortcut, func(c call) val { return fieldNames(c, false) }},
		{"objectFieldsAll(~o:object)", shortcut, func(c call) val { return fieldNames(c, true) }},
		{"objectValues(~o:object)", shortcut, stdObjectValues},
		{"get(~o:object, ~f:string, ~default?, ~inc_hidden?:boolean)", shortcut, stdGet},
		{"mapWithKey(func:function, obj:object)", shortcut, stdMapWithKey},
		{"objectRemoveKey(~obj:object, ~key:string)", inGo, stdObjectRemoveKey},
		{"mergePatch(~target, patch)", shortcut, func(c call) val { return c.mergePatch(c.args[0], c.arg(1)) }},
		{"prune(a)", shortcut, func(c call) val { return (&walk{evaluation: c.evaluation}).prune(c.arg(0)) }},
		{"$objectFlatMerge(x:array)", builtIn, stdFlatMerge},
	}
}

func lookUp(c call, hiddenToo bool) (ref, bool) {
	if hiddenToo {
		return c.object(0).find(c.string(1))
	}
	return c.object(0).findVisible(c.string(1))
}

func has(c call, hiddenToo bool) val {
	_, found := lookUp(c, hiddenToo)
	return newBoolean(found)
}

func stdGet(c call) val {
	if r, found := lookUp(c, !c.given(3) || c.boolean(3)); found {
		return c.field(nil, c.object(0), r)
	}
	if c.given(2) {
		return c.arg(2)
	}
	return nullValue
}

func fieldNames(c call, hiddenToo bool) val {
	o := c.object(0)
	refs := o.visible()
	if hiddenToo {
		refs = o.all()
	}
	names := make([]text, len(refs))
	return c.arrayOf(len(refs), func(i int) val {
		m := o.member(refs[i])
		names[i] = text{flat: m.name, from: m.key}
		return &names[i]
	})
}

func stdObjectValues(c call) val {
	o := c.object(0)
	return c.arrayOf(len(o.visible()), func(i int) val { return lazyField(o, o.visible()[i]) })
}

func stdMapWithKey(c call) val {
	var mapped objectBuilder
	o := c.object(1)
	for _, r := range o.visible() {
		m := o.member(r)
		mapped.add(m, c.callLater(c.function(0), &text{flat: m.name, from: m.key}, lazyField(o, r)))
	}
	return mapped.object(c.here())
}

// stdObjectRemoveKey gives C++ a flat copy of the visible fields.
func stdObjectRemoveKey(c call) val {
	o := c.object(0)
	if c.Mode == Go {
		return c.withoutField(c.here(), o, c.string(1))
	}
	var rest objectBuilder
	c.spend(len(o.visible()), lazyWork)
	for _, r := range o.visible() {
		if key, ok := c.force(nil, &c.args[1]).(*text); !ok || key.String() != o.member(r).name {
			rest.add(o.member(r), lazyField(o, r))
		}
	}
	return rest.object(c.here())
}

// mergePatch reads every field of the patch at once, and the target, which may be a thunk, only as far as it must.
func (e *evaluation) mergePatch(target, patch val) val {
	changes, ok := patch.(*object)
	if !ok {
		return patch
	}
	base, ok := e.force(nil, &target).(*object)
	if !ok {
		base = plainObject(nil, nil, nil)
	}
	var merged objectBuilder
	kept := base.visible()
	e.spend(len(kept)+len(changes.visible()), 2*lazyWork)
	for _, r := range changes.visible() {
		m, change := changes.member(r), e.field(nil, changes, r)
		for ; len(kept) > 0 && base.member(kept[0]).name < m.name; kept = kept[1:] {
			merged.add(base.member(kept[0]), lazyField(base, kept[0]))
		}
		var old val = nullValue
		if len(kept) > 0 && base.member(kept[0]).name == m.name {
			old, kept = lazyField(base, kept[0]), kept[1:]
		}
		if change.kind() != nullKind {
			merged.add(m, later(func(e *evaluation) val { return e.mergePatch(e.force(nil, &old), change) }))
		}
	}
	for _, r := range kept {
		merged.add(base.member(r), lazyField(base, r))
	}
	return merged.object(changes.from)
}

func (w *walk) prune(v val) val {
	isContent := func(v val) bool { return filledKind(v) != 0 || v.kind()&(nullKind|arrayKind|objectKind) == 0 }
	switch whole := v.(type) {
	case *array:
		var kept []val
		for i := range whole.items {
			if item := w.prune(w.intoItem(whole, i)); isContent(item) {
				kept = append(kept, item)
			}
			w.up()
		}
		v = &array{kept, whole.from}
	case *object:
		var kept objectBuilder
		for _, r := range whole.visible() {
			if field := w.prune(w.intoField(whole, r)); isContent(field) {
				kept.add(whole.member(r), field)
			}
			w.up()
		}
		v = kept.object(whole.from)
	}
	return v
}

// stdFlatMerge is an object comprehension in the library. It gets an object of one field for each turn.
func stdFlatMerge(c call) val {
	turns := slices.Clone(c.items(0))
	only := func(turn val) *member { return turn.(*object).member(ref{}) }
	for i := range turns {
		c.force(nil, &turns[i])
	}
	turns = slices.DeleteFunc(turns, func(turn val) bool { return filledKind(turn) == 0 })
	slices.SortFunc(turns, func(a, b val) int { return compareMembers(*only(a), *only(b)) })
	var merged objectBuilder
	for _, turn := range turns {
		merged.add(only(turn), lazyField(turn.(*object), ref{}))
	}
	return merged.object(nil)
}
