package config

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

const (
	// FileName is the settings file, in the project folder.
	FileName = ".kapitan"
	// KapitanVersion is the release that purser matches.
	KapitanVersion = "0.36.0"
)

// A File is the content of .kapitan. The zero File has no settings.
type File struct {
	Warnings []*diag.Diagnostic

	fsys files.FS
	path string
	text []byte
	root value.Value
}

// Read reads the .kapitan in dir, if there is one, and checks its spelling against the keys of the commands.
// Changed works even after an error.
func Read(fsys files.FS, dir string, commands ...Command) (file File, err error) {
	file.fsys, file.path = fsys, filepath.Join(dir, FileName)
	file.text, err = fsys.ReadFile(file.path)
	if errors.Is(err, fs.ErrNotExist) {
		return file, nil
	} else if err != nil {
		return file, err
	}
	warn := func(d *diag.Diagnostic) { file.Warnings = append(file.Warnings, d) }
	if file.root, err = codec.ReadYAML(file.text, codec.ReadOptions{File: FileName, Warn: warn}); err != nil {
		return file, err
	}
	if err := checkMapping(file.root, "the file"); err != nil {
		return file, err
	}
	err = vocabularyOf(commands).check(file.root, warn)
	return file, err
}

// Changed reports whether the file has other content now.
func (file File) Changed() bool {
	text, _ := file.fsys.ReadFile(file.path) // a missing file is as good as an empty one
	return !bytes.Equal(text, file.text)
}

func checkMapping(v value.Value, what string) error {
	if v.IsNull() || v.Kind() == value.Map {
		return nil
	}
	return diag.Errorf(v.Pos(), "%s must be a mapping, not a %s", what, v.Kind()).
		WithHint("write settings as `compile: {refs-path: ./refs}`")
}

// A Command is a table of flags, and the sections of .kapitan that it reads before global.
type Command struct {
	Sections []string
	Flags    []Flag
}

// Lookup returns the values of a flag's variable, or else of its setting in those sections. They are nil if neither is set.
func (file File) Lookup(f Flag, sections []string, lookupEnv func(string) (string, bool)) ([]string, error) {
	if values, err := f.fromVariable(lookupEnv); values != nil || err != nil || f.LineOnly {
		return values, err
	}
	for _, key := range f.keys(sections) {
		sectionName, name, _ := strings.Cut(key, ".")
		section := file.section(sectionName)
		if err := checkMapping(section, "the section "+sectionName); err != nil {
			return nil, err
		}
		if v := entryOf(section, name); !v.IsNull() {
			return settingValues(f, key, v)
		}
	}
	return nil, nil
}

// fill gives its setting to each flag whose variable is still zero.
func (file File) fill(c Command, lookupEnv func(string) (string, bool)) error {
	for _, f := range c.Flags {
		if f.Into.taken {
			continue
		}
		values, err := file.Lookup(f, c.Sections, lookupEnv)
		if err != nil {
			return err
		}
		for _, text := range values {
			f.Into.set(text)
		}
	}
	return nil
}

// section passes over inventory-backend: NAME at the top, which is a misplaced key and no spelling of inventory_backend.
func (file File) section(name string) value.Value {
	if section := entryOf(file.root, name); section.Kind() == value.Map {
		return section
	}
	return file.root.Get(name)
}

func settingValues(f Flag, key string, v value.Value) ([]string, error) {
	items := []value.Value{v}
	if f.Into.Kind.IsList() && v.Kind() == value.List {
		items = v.Items()
	}
	values := []string{}
	for _, item := range items {
		text, want, hint := item.Text(), value.String, "put the value in quotes"
		switch {
		case f.Into.Kind == SwitchKind:
			text, want, hint = strconv.FormatBool(item.Bool()), value.Bool, "write true or false, without quotes"
		case f.Into.Kind == NumberKind:
			text, want, hint = item.Digits(), value.Int, "write a whole number, without quotes"
		case f.Into.Kind.IsList() && item.Kind() == value.Map:
			hint = "write a list, as in [" + f.Meta + "]"
		case item.Kind() == value.List || item.Kind() == value.Map:
			hint = "write one value"
		}
		if item.Kind() != want {
			return nil, diag.Errorf(item.Pos(), "%s has the wrong type: %s instead of %s", key, item.Kind(), want).WithHint(hint)
		}
		checked, err := f.Check(text)
		if err != nil {
			return nil, diag.Errorf(item.Pos(), "%s: %w", key, err)
		}
		values = append(values, checked)
	}
	return values, nil
}

// VersionWarning compares the version key with Kapitan's, part by part, as far as the shorter goes.
func (file File) VersionWarning() []*diag.Diagnostic {
	v := file.root.Get("version")
	pinned := v.Text() + v.Spelling()
	if v.IsNull() || pinned == "" {
		return nil
	}
	have, want := strings.Split(KapitanVersion, "."), strings.Split(pinned, ".")
	if n := min(len(have), len(want)); slices.Equal(have[:n], want[:n]) {
		return nil
	}
	return []*diag.Diagnostic{diag.Warningf(v.Pos(), "this project is pinned to Kapitan %s, and purser matches Kapitan %s", pinned, KapitanVersion).
		WithHint("check the output, then change the version or pass --ignore-version-check")}
}
