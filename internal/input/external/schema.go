package external

import (
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/pkg/value"
)

func fields() []schema.Field {
	return []schema.Field{
		schema.With("env_vars", schema.TextMapping, value.NewMap()),
		schema.With("args", schema.ListOf(schema.Text), value.NewList()),
		schema.Extra("reads", schema.ListOf(schema.Text)),
	}
}

// settings are a step's own keys.
type settings struct {
	args      string // shell text, with a space before each
	variables value.Value
	reads     value.Value // null if they are not known
}

func decode(entry value.Value) settings {
	s := settings{variables: entry.Get("env_vars"), reads: entry.Get("reads")}
	for _, arg := range entry.Get("args").Items() {
		s.args += " " + arg.Text()
	}
	return s
}

func (s settings) usesOutputDir() bool {
	return strings.Contains(s.args, outputDirMark) ||
		slices.ContainsFunc(s.variables.Entries(), func(e value.Entry) bool { return strings.Contains(e.Value.Text(), outputDirMark) })
}
