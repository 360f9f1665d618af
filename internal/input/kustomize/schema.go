package kustomize

import (
	"errors"
	"strings"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

func fields() []schema.Field {
	return []schema.Field{
		schema.Flag("prune", false),
		schema.Maybe("namespace", schema.Text),
		schema.Table("patches"),
		schema.Table("patches_strategic"),
		schema.Table("patches_json"),
		schema.Extra("kustomize_args", schema.ListOf(schema.Text)),
	}
}

// overlaySettings are a step's own keys.
type overlaySettings struct {
	namespace string
	patches   []value.Entry
	args      []string
}

func decode(entry value.Value) (overlaySettings, error) {
	s := overlaySettings{namespace: entry.Get("namespace").Text(), patches: entry.Get("patches").Entries()}
	var problems []error
	for _, key := range []string{"patches_strategic", "patches_json"} {
		if unused := entry.Get(key); unused.Len() > 0 {
			problems = append(problems, diag.Errorf(unused.Pos(), "%s is not supported", key).
				WithHint("move these to patches, where a mapping is a merge patch and a list is a JSON patch"))
		}
	}
	for _, named := range s.patches {
		problems = append(problems, checkPatch(named)...)
	}
	for _, flag := range entry.Get("kustomize_args").Items() {
		if name, _, _ := strings.Cut(flag.Text(), "="); name == "--output" || strings.HasPrefix(name, "-o") {
			problems = append(problems, diag.Errorf(flag.Pos(), "kustomize_args cannot have %s", name).
				WithHint("the step's output_path says where the files go"))
		}
		s.args = append(s.args, flag.Text())
	}
	return s, errors.Join(problems...)
}

func checkPatch(named value.Entry) (problems []error) {
	name := pyfmt.Str(named.Key)
	if kind := named.Value.Get("patch").Kind(); kind != value.Map && kind != value.List {
		return []error{diag.Errorf(named.Key.Pos(), "patches.%s needs a patch that is a mapping or a list", name).
			WithHint("write {target: {kind: KIND, name: NAME}, patch: PATCH}")}
	}
	if _, ok := named.Value.Lookup("target"); ok {
		return nil
	}
	// Without this, a mistyped target would leave the patch to find its own.
	for _, field := range named.Value.Entries() {
		if key := pyfmt.Str(field.Key); key != "patch" {
			problems = append(problems, diag.Errorf(field.Key.Pos(), "patches.%s has the unknown key %q", name, key).
				WithHint(suggest.Hint(key, []string{"target"})))
		}
	}
	return problems
}
