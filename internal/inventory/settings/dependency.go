package settings

import (
	"regexp"
	"strings"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/pkg/value"
)

// A Dependency is one entry of kapitan.dependencies. A field that its Type lacks is zero.
type Dependency struct {
	Type       string // git, http (also for https), helm or oci
	Source     string // it may hold credentials
	OutputPath string
	ForceFetch bool

	Ref, Subdir string // git
	Submodules  bool

	Unpack bool   // http
	SHA256 string // in lower-case hex

	ChartName, Version, HelmPath string // helm

	Subpath, MediaType string // oci

	Insecure, SkipVerify bool // helm and oci
	CAFile               string

	Entry value.Value // all of it, for positions
}

// DecodeDependency returns an entry that a Schema has completed.
func DecodeDependency(entry value.Value) Dependency {
	text := func(key string) string { return entry.Get(key).Text() }
	flag := func(key string) bool { return entry.Get(key).Bool() }
	verify := entry.Get("tls_verify")
	d := Dependency{
		Type: strings.Replace(text("type"), "https", "http", 1), Source: text("source"), OutputPath: text("output_path"), ForceFetch: flag("force_fetch"),
		Ref: text("ref"), Subdir: text("subdir"), Submodules: flag("submodules"),
		Unpack: flag("unpack"), SHA256: strings.TrimPrefix(strings.ToLower(text("sha256")), "sha256:"),
		ChartName: text("chart_name"), Version: text("version"), HelmPath: text("helm_path"),
		Subpath: text("subpath"), MediaType: text("media_type"),
		Insecure: flag("insecure"), SkipVerify: verify.Kind() == value.Bool && !verify.Bool(),
		Entry: entry,
	}
	if verify.Kind() == value.String {
		d.CAFile = verify.Text()
	}
	return d
}

func dependencyRule() schema.Rule {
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
