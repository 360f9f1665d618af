package loader_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/pkg/value"
)

const seeds = 300

// A generator writes parameters in which a key's letter gives its usual kind, so that most inventories resolve.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) mapping(keys []string, complete bool) value.Value {
	var entries []value.Entry
	for _, key := range keys {
		if complete || g.IntN(2) == 0 {
			prefix := ""
			if g.IntN(8) == 0 {
				prefix = g.pick("~", "~", "~", "=")
			}
			entries = append(entries, value.Field(prefix+key, g.value(key[0], complete)))
		}
	}
	return value.NewMap(entries...)
}

func (g generator) value(kind byte, complete bool) value.Value {
	switch roll := g.IntN(40); {
	case roll == 0:
		return value.Value{}
	case roll < 6:
		reference := "${" + g.pick("", "m1:", "m2:", "m3:") + string(kind) + g.pick("1", "2") + "}"
		switch kind {
		case 's':
			reference = g.pick("", "text-") + reference
		case 'm':
			reference = g.pick("${m1}", "${m2}", "${m3}")
		}
		return value.NewString(reference)
	case kind == 'l':
		return value.NewList(g.value('s', complete))
	case kind == 'm':
		return g.mapping([]string{"s1", "s2", "l1", "l2"}, complete)
	}
	return value.NewInt(g.Int64N(100))
}

func (g generator) shuffled(v value.Value) value.Value {
	if v.Kind() != value.Map {
		return v
	}
	entries := slices.Clone(v.Entries())
	g.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
	for i := range entries {
		entries[i].Value = g.shuffled(entries[i].Value)
	}
	return value.NewMap(entries...)
}

func asJSON(t *testing.T, v value.Value, keepOrder bool) string {
	text, err := codec.AppendJSON(nil, codec.JSONStyle{Indent: 1, KeepOrder: keepOrder}, v)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// eachRandomTarget calls check with pairs of targets that have three classes each, and differ only in the order of keys.
func eachRandomTarget(t *testing.T, check func(inv *loader.Inventory, name, shuffledName string)) {
	files := map[string]string{"reclass-config.yml": "automatic_parameters: false"}
	for seed := range seeds {
		g := generator{rand.New(rand.NewPCG(uint64(seed), 0))}
		for i := range 3 {
			parameters := g.mapping([]string{"s1", "s2", "l1", "l2", "m1", "m2", "m3"}, i == 0)
			files[fmt.Sprintf("classes/a%d-%d.yml", seed, i)] = "parameters: " + asJSON(t, parameters, true)
			files[fmt.Sprintf("classes/b%d-%d.yml", seed, i)] = "parameters: " + asJSON(t, g.shuffled(parameters), true)
		}
		for _, name := range []string{fmt.Sprint("a", seed), fmt.Sprint("b", seed)} {
			files["targets/"+name+".yml"] = strings.ReplaceAll("classes: [N-0, N-1, N-2]", "N", name)
		}
	}
	inv := open(t, files, loader.Options{})
	resolved := 0
	for seed := range seeds {
		if _, err := inv.Load(t.Context(), fmt.Sprint("a", seed)); err == nil {
			resolved++
		}
		check(inv, fmt.Sprint("a", seed), fmt.Sprint("b", seed))
	}
	if resolved < seeds/5 || resolved == seeds {
		t.Errorf("%d of %d random targets resolve, which tests too little", resolved, seeds)
	}
}

func TestKeyOrderAndEarlierLoadsNeverMatter(t *testing.T) {
	eachRandomTarget(t, func(inv *loader.Inventory, name, shuffledName string) {
		result := func(name string) string {
			target, err := inv.Load(t.Context(), name)
			if err != nil {
				return "an error"
			}
			return asJSON(t, target.Document.Get("parameters"), false)
		}
		if first, shuffled, again := result(name), result(shuffledName), result(name); first != shuffled || first != again {
			t.Errorf("%s gives %s\nshuffled %s\nand then %s", name, first, shuffled, again)
		}
	})
}

func TestExplainAgreesWithLoad(t *testing.T) {
	eachRandomTarget(t, func(inv *loader.Inventory, name, _ string) {
		target, loadErr := inv.Load(t.Context(), name)
		for _, key := range []string{"s1", "l1", "m1", "m3"} {
			explanation, err := inv.Explain(t.Context(), name, key)
			if loadErr != nil {
				continue
			} else if err != nil {
				t.Fatalf("%s %s: %v", name, key, err)
			}
			explained := map[string]bool{}
			for _, p := range explanation.Parameters {
				explained[p.Path] = true
				if want := follow(target.Document.Get("parameters"), p.Path); asJSON(t, p.Value, true) != asJSON(t, want, true) {
					t.Errorf("%s: %s is explained as %s, but is %s", name, p.Path, asJSON(t, p.Value, true), asJSON(t, want, true))
				}
			}
			for _, p := range explanation.Parameters {
				last := p.Layers[len(p.Layers)-1]
				if last.Pos.Line == 0 || last.Effect != "used" && last.Effect != "merged" || last.References != nil && !explained[last.References[0].Path] {
					t.Errorf("%s: %s ends with %+v", name, p.Path, last)
				}
			}
		}
	})
}

func follow(v value.Value, path string) value.Value {
	for part := range strings.SplitSeq(path, ".") {
		if v.Kind() == value.List {
			v = v.Items()[part[0]-'0']
		} else {
			v = v.Get(part)
		}
	}
	return v
}
