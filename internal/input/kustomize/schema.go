package kustomize

import (
	"github.com/purser-dev/purser/internal/codec/schema"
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
