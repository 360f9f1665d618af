package loader_test

import "testing"

// over returns a target with the second parameters, which includes a class with the first.
func over(class, target string) string {
	return "classes: [base]\nparameters: " + target + "\n-- classes/base.yml --\nparameters: " + class + "\n"
}

const config = "-- reclass-config.yml --\n"

func TestMerging(t *testing.T) {
	run(t, []scenario{
		{name: "keys keep the order of their first appearance", files: over("{out: {z: 1, a: 1}}", "{out: {m: 2, ~z: 2}}"), want: "{'z': 2, 'a': 1, 'm': 2}"},
		{name: "prefixes and numbers inside a replaced value", files: over("{out: 1}", "{~out: {~a: 1, =b: 2, 80: 3}}"), want: "{'a': 1, 'b': 2, '80': 3}"},
		{name: "1 and true are two keys", files: "parameters: {out: {1: a, true: b, 0: c, false: d}}", want: "{'1': 'a', 'True': 'b', '0': 'c', 'False': 'd'}"},
		{name: "the empty key", files: over("{out: {'': [1]}}", "{out: {'': [2]}}"), want: "{'': [1, 2]}"},
		{name: "a key and its replacement in one mapping", files: "parameters: {out: {a: [1], ~a: [2], 80: x, '80': z}}", want: "{'a': [2], '80': 'z'}"},
		{name: "an alias is read by the rules of its place", files: "parameters: {out: [&m {~a: 1, 80: 2}, '${copy}'], copy: *m}", want: "[{'~a': 1, 80: 2}, {'a': 1, '80': 2}]"},
		{name: "a list item merged by reference gets string keys", files: over("{l: [{80: a}], out: '${l:0}'}", "{out: {80: b}}"), want: "{'80': 'b'}"},
		{
			name:      "a conflict before a replacement still counts",
			files:     "classes: [a, b]\nparameters: {~out: 1}\n-- classes/a.yml --\nparameters: {out: []}\n-- classes/b.yml --\nparameters: {out: {}}",
			wantError: "classes/b.yml:1:14: error: out is a mapping here, which cannot be merged onto a list\nclasses/a.yml:1:14\nwrite ~out",
		},
		{name: "replaced children are not read", files: over("{out: {a: '${nothing}', =b: 1}}", "{~out: {b: 2}}"), want: "{'b': 2}"},
		{name: "a constant names both places", files: over("{=out: 1}", "{out: 1}"), wantError: "app.yml:2:14: error: out is constant\nbase.yml:1:14: =out"},
		{name: "a reference cannot change a constant", files: over("{out: {=a: 1}}", "{out: '${m}', m: {a: 1}}"), wantError: "out.a is constant"},
		{name: "null over a mapping can be forbidden", files: over("{out: {}}", "{out: null}") + config + "allow_none_override: false", wantError: "out is null here"},
		{name: "a list cannot replace a mapping under any option", files: over("{out: {}}", "{out: []}") + config + "allow_list_over_scalar: true", wantError: "cannot be merged"},
		{name: "a scalar that joined a list has an index", files: over("{l: a}", "{l: [b], out: '${l:0}${l:1}'}") + config + "allow_list_over_scalar: true", want: "'ab'"},
		{
			name: "the syntax can be changed",
			files: over("{m: {k: v}, out: [1], +c: 1}", "{^out: ['<<m/k>>', '%<<m>>', '${m}', '[[ exports/none ]]']}") + config +
				"{delimiter: /, reference_sentinels: ['<<', '>>'], export_sentinels: ['[[', ']]'], escape_character: '%', dict_key_override_prefix: ^, dict_key_constant_prefix: +}",
			want: "['v', '<<m>>', '${m}', {}]",
		},
	})
}

func TestReferences(t *testing.T) {
	run(t, []scenario{
		{name: "tabs stay", files: `parameters: {v: x, out: ["\t${v}", "\t\\${v}", "\t\\$[q]"]}`, want: `['\tx', '\t${v}', '\t$[q]']`},
		{
			name:  "nothing leaks from later keys",
			files: "parameters: {out: ['a${p:k}', 'a${l:0:k}', 'a${q}', '${p:k}'], p: '${q}', l: ['${q}'], q: {k: '${v}'}, v: 1}",
			want:  `['a1', 'a1', "a{'k': 1}", 1]`,
		},
		{
			name:  "a reference brings plain values and leaves its source alone",
			files: over("{app: '${defaults}', defaults: {k: '${v}', =c: 1, ~l: [1]}, v: 1}", "{app: {k: 2, c: 2, l: [2]}, out: ['${app}', '${defaults}']}"),
			want:  "[{'k': 2, 'c': 2, 'l': [1, 2]}, {'k': 1, 'c': 1, 'l': [1]}]",
		},
		{name: "an index may come last", files: over("{l: [a]}", "{l: [b, c], out: ['${l:0}', '${l:2}', '${l:-2}']}"), want: "['a', 'c', 'b']"},
		{name: "a bad index is a missing reference", files: "parameters: {l: [a], a: '${l:1}', b: '${l:x}', c: '${l:-2}'}", wantError: "no item \"1\"\nno item \"x\"\nno item \"-2\""},
		{name: "an escaped delimiter stays in the key", files: `parameters: {'a\:b': 1, out: '${a\:b}'}`, want: "1"},
		{name: "an overwritten missing reference warns", files: over("{out: '${nothing}'}", "{out: 1}"), want: "1", wantWarning: "base.yml:1:19: warning: cannot resolve ${nothing}"},
		{name: "or fails on request", files: over("{out: '${nothing}'}", "{out: 1}") + config + "ignore_overwritten_missing_references: false", wantError: "${nothing}"},
		{name: "a missing inner reference is never excused", files: over("{m: {}, out: '${m:${nothing}}'}", "{out: 1}"), wantError: "${nothing}"},
		{name: "a malformed reference is never excused", files: over("{out: '${v'}", "{out: 1}"), wantError: "base.yml:1:19: error: the reference ${v has no closing }"},
		{name: "a cycle is never excused", files: over("{out: '${out}'}", "{out: 1}"), wantError: "cycle: out -> out\nnever an earlier one"},
		{name: "a cycle is printed", files: "parameters: {c: '${a}', a: '${b}', b: 'x${c}'}", wantError: "cycle: a -> b -> c -> a\napp.yml:1:39: b is x${c}"},
		{name: "a mapping that holds itself", files: "parameters: {m: {k: '${m}'}}", wantError: "app.yml:1:21: error: references form a cycle: m -> m.k -> m"},
		{name: "a joined list that holds itself", files: over("{l: [1]}", "{l: ['${l}']}"), wantError: "app.yml:2:18: error: references form a cycle"},
		{name: "a mapping that merges itself", files: over("{m: {k: '${m}'}}", "{m: {k: '${m}'}}"), wantError: "base.yml:1:\nm.k.k\nrefers to itself"},
	})
}

func TestDefaults(t *testing.T) {
	const given = "parameters:\n  m: {k: v}\n  nothing: ~\n  version: '1.10'\n  out: "
	run(t, []scenario{
		{name: "are YAML", files: given + `['${x::80}', '${m:x::[]}', '${x::~}', '${x::{a: 1\}}', '${x::a::b}', 'p${x::1.50}']`, want: "[80, [], None, {'a': 1}, 'a::b', 'p1.5']"},
		{name: "yield to a value, even null", files: given + "['${m:k::d}', '${nothing::d}']", want: "['v', None]"},
		{name: "that are one reference keep its type", files: given + "['${x::${version}}', '${x::${m}}', '${x::${y::${m:k}}}']", want: "['1.10', {'k': 'v'}, 'v']"},
		{name: "with more text go through YAML", files: given + "['${x::${version}0}', '${${m:k}::2}']", want: "[1.1, 2]"},
		{name: "are not scanned again", files: given + `${x::\${m\}}`, want: "'${m}'"},
		{name: "merge like any layer", files: over("{out: '${x::[1]}'}", "{out: [2]}"), want: "[1, 2]"},
		{name: "need their references even when unused", files: given + "${m:k::${x}}", wantError: "cannot resolve ${x}"},
		{name: "do not excuse a path through a scalar", files: given + "${m:k:x::d}", wantError: "m:k is a string"},
		{name: "must parse", files: given + "${x::[}", wantError: "app.yml:5:8: error: the default of ${x::[} is not valid YAML"},
		{name: "work in class names", files: "classes: ['stage.${stage::dev}']\n-- classes/stage/dev.yml --\nparameters: {out: dev}", want: "'dev'"},
	})
}

func TestQueries(t *testing.T) {
	const others = `
-- targets/web.yml --
exports: {ip: 10.0.0.1, weight: 1, tags: [a, b]}
-- targets/z/db.yml --
exports: {ip: 10.0.0.2, weight: 1.5, tags: [b]}
`
	run(t, []scenario{
		{name: "results are sorted by name", files: "parameters: {out: '$[ exports:ip ]'}" + others, want: "{'db': '10.0.0.2', 'web': '10.0.0.1'}"},
		{name: "a word may start like a decimal", files: "parameters: {out: '$[ if exports:ip == 10.0.0.1 ]'}" + others, want: "['web']"},
		{name: "in a longer string", files: "parameters: {out: 'to $[ IF 1.5 == exports:weight ]'}" + others, want: `"to ['db']"`},
		{name: "numbers compare as in Python", files: "parameters: {out: ['$[ if exports:weight == 1.0 ]', '$[ if exports:weight == TRUE ]']}" + others, want: "[['web'], ['web']]"},
		{name: "lists compare and have indexes", files: "parameters: {l: [b], out: '$[ exports:tags:0 if exports:tags != self:l ]'}" + others, want: "{'web': 'a'}"},
		{name: "a result is a layer", files: over("{out: '$[ exports:weight ]'}", "{out: {db: 2}}") + others, want: "{'db': 2, 'web': 1}"},
		{name: "a target sees its own exports", files: "exports: {v: '${v}'}\nparameters: {v: 1, out: '$[ exports:v ]'}", want: "{'app': 1}"},
		{name: "only the exports of others must resolve", files: "parameters: {out: '$[ exports:v ]'}\n-- targets/b.yml --\nexports: {v: 1}\nparameters: {x: '${y}'}", want: "{'b': 1}"},
		{name: "a broken export is named", files: "parameters: {out: '$[ exports:v ]'}\n-- targets/b.yml --\nexports: {v: '${y}'}", wantError: "b.yml:1:14\napp.yml:1:19: error: the query in out needs"},
		{name: "self must not be null", files: "parameters: {v: ~, out: '$[ if exports:v == self:v ]'}", wantError: "self:v, which is null"},
		{name: "self must exist", files: "parameters: {role: a, out: '$[ if exports:v == self:roel ]'}", wantError: "cannot resolve self:roel"},
		{name: "arithmetic is not a query", files: "parameters: {out: 'x=$[1+2]'}", wantError: `write \$[`},
		{name: "an export cannot depend on one", files: "exports: {e: '${q}'}\nparameters: {q: '$[ exports:e ]'}", wantError: "app.yml:2:17: error: exports.e depends on the query in q"},
		{name: "nor can a class name", files: "classes: [base, 'c${q}']\n-- classes/base.yml --\nparameters: {q: '$[ exports:e ]'}", wantError: "a class name depends on the query in q"},
	})
}
