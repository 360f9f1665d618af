package fetch

import (
	"regexp"
	"strings"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/pkg/value"
)

// Schema describes one entry of kapitan.dependencies.
func Schema() schema.Rule {
	text := func(key string) schema.Field { return schema.Maybe(key, schema.Text) }
	kind := func(name string, fields ...schema.Field) schema.Variant {
		return schema.Variant{Name: name, Fields: fields}
	}
	base := []schema.Field{
		schema.Need("type", schema.Text), schema.Need("source", schema.Text), schema.Need("output_path", schema.Text),
		schema.Flag("force_fetch", false),
	}
	return schema.Tagged("type", base,
		kind("git", text("ref"), text("subdir"), schema.Flag("submodules", false)),
		kind("http", schema.StrictFlag("unpack"), schema.Extra("sha256", sha256Sum)),
		kind("https", schema.StrictFlag("unpack"), schema.Extra("sha256", sha256Sum)),
		kind("helm", schema.Need("chart_name", schema.Text), text("version"), text("helm_path"),
			schema.Extra("insecure", schema.Boolean), schema.Extra("tls_verify", booleanOrText)),
		kind("oci", schema.Need("source", ociSource), text("subpath"), schema.Maybe("media_type", mediaType),
			schema.StrictFlag("insecure"), schema.With("tls_verify", booleanOrText, value.NewBool(true))),
	)
}

func ociSource(c *schema.Checker, name string, v value.Value) value.Value {
	if scheme, _, ok := strings.Cut(v.Text(), "://"); ok {
		c.Fail(v, "remove "+scheme+"://", "the source of an oci dependency is REGISTRY/NAME:TAG, not a URL")
	}
	return schema.Text(c, name, v)
}

var hexDigest = regexp.MustCompile(`(?i)^(sha256:)?[0-9a-f]{64}$`)

func sha256Sum(c *schema.Checker, name string, v value.Value) value.Value {
	if v.Kind() == value.String && !hexDigest.MatchString(v.Text()) {
		c.Fail(v, "write the 64 hex digits that sha256sum prints", "%s cannot be %s", name, schema.Describe(v))
	}
	return schema.Text(c, name, v)
}

func mediaType(c *schema.Checker, name string, v value.Value) value.Value {
	if v.Kind() == value.String && !strings.Contains(v.Text(), "/") {
		c.Fail(v, "write it as TYPE/SUBTYPE", "%s cannot be %s", name, schema.Describe(v))
	}
	return schema.Text(c, name, v)
}

func booleanOrText(c *schema.Checker, name string, v value.Value) value.Value {
	if v.Kind() == value.String {
		return v
	}
	return schema.Boolean(c, name, v)
}
