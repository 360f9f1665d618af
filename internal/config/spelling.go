package config

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// normal is the spelling under which keys are compared: _ may stand for -.
func normal(key string) string { return strings.ReplaceAll(key, "_", "-") }

func entryOf(mapping value.Value, key string) value.Value {
	for _, entry := range mapping.Entries() {
		if normal(entry.Key.Text()) == normal(key) {
			return entry.Value
		}
	}
	return value.Value{}
}

// A vocabulary is the keys that .kapitan can hold. Kapitan ignores any other, and so does purser
// unless it looks like a slip: some of these keys keep secrets out of git.
type vocabulary struct {
	sections map[string][]string // the keys of each
	homes    map[string]home     // by key
}

// A home is the first section that reads a key.
type home struct {
	section string
	flag    Flag
}

func vocabularyOf(commands []Command) vocabulary {
	v := vocabulary{map[string][]string{"version": nil}, map[string]home{}}
	for _, c := range commands {
		v.sections[c.Sections[0]] = slices.Clip(v.sections[c.Sections[0]]) // even if it has no flags
		for _, f := range c.Flags {
			for _, place := range f.keys(c.Sections) {
				section, key, _ := strings.Cut(place, ".")
				v.sections[section] = append(v.sections[section], normal(key))
				if _, known := v.homes[normal(key)]; !known {
					v.homes[normal(key)] = home{section, f}
				}
			}
		}
	}
	return v
}

func (v vocabulary) check(root value.Value, warn func(*diag.Diagnostic)) error {
	faults := []error{checkRepeats(root)}
	names := slices.Sorted(maps.Keys(v.sections))
	for _, entry := range root.Entries() {
		name := entry.Key.Text()
		i := slices.IndexFunc(names, func(known string) bool { return normal(known) == normal(name) })
		switch {
		case i >= 0 && (name == names[i] || entry.Value.Kind() == value.Map):
			faults = append(faults, checkRepeats(entry.Value))
			for _, setting := range entry.Value.Entries() {
				faults = append(faults, v.checkKey(names[i], setting.Key, warn))
			}
		case entry.Value.Kind() != value.Map && v.isKey(name):
			faults = append(faults, v.misplaced(entry.Key, "outside a section", warn))
		default:
			if near, ok := suggest.Typo(name, names); ok {
				faults = append(faults, diag.Errorf(entry.Key.Pos(), "%s is not a section of %s", name, FileName).WithHint(suggest.Meant(near)))
			} else if entry.Value.Kind() != value.Map {
				faults = append(faults, v.checkKey("global", entry.Key, warn))
			}
		}
	}
	return errors.Join(faults...)
}

func (v vocabulary) isKey(name string) bool {
	_, known := v.homes[normal(name)]
	return known
}

func (v vocabulary) checkKey(section string, key value.Value, warn func(*diag.Diagnostic)) error {
	name := normal(key.Text())
	switch {
	case slices.Contains(v.sections[section], name):
		return nil
	case v.homes[name].flag.Own:
		return v.misplaced(key, "under "+section, warn)
	case v.isKey(name):
		return nil
	}
	fault := diag.Errorf(key.Pos(), "%s is not a setting", key.Text())
	if positive, negated := strings.CutPrefix(name, "no-"); negated && v.homes[positive].flag.Negatable {
		return fault.WithHint("write `" + positive + ": false`")
	}
	if near, ok := suggest.Typo(name, v.sections[section]); ok {
		return fault.WithHint(suggest.Meant(near))
	}
	return nil
}

// misplaced only warns of one of Kapitan's keys, since a repository that has it there compiles in Kapitan.
func (v vocabulary) misplaced(key value.Value, where string, warn func(*diag.Diagnostic)) error {
	home := v.homes[normal(key.Text())]
	fault := diag.Errorf(key.Pos(), "%s has no effect %s", key.Text(), where).WithHint("put it under `" + home.section + ":`")
	if home.flag.Own {
		return fault
	}
	fault.Severity = diag.Warning
	warn(fault)
	return nil
}

func checkRepeats(mapping value.Value) error {
	first := map[string]value.Entry{}
	for _, entry := range mapping.Entries() {
		name := normal(entry.Key.Text())
		other, seen := first[name]
		if seen && name != "" && (other.Value.Kind() == value.Map) == (entry.Value.Kind() == value.Map) {
			return diag.Errorf(entry.Key.Pos(), "%s and %s are the same setting", other.Key.Text(), entry.Key.Text()).WithHint("keep one of them")
		}
		first[name] = entry
	}
	return nil
}
