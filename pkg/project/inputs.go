package project

import (
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/input/copyfiles"
	"github.com/purser-dev/purser/internal/input/cuelang"
	"github.com/purser-dev/purser/internal/input/external"
	"github.com/purser-dev/purser/internal/input/helm"
	"github.com/purser-dev/purser/internal/input/jinja2"
	"github.com/purser-dev/purser/internal/input/jsonnet"
	"github.com/purser-dev/purser/internal/input/kadet"
	"github.com/purser-dev/purser/internal/input/kustomize"
	"github.com/purser-dev/purser/internal/input/remove"
)

func inputTypes() (types map[string]input.Type, done func()) {
	components, done := kadet.New()
	return map[string]input.Type{
		"copy":      copyfiles.New(),
		"cuelang":   cuelang.New(),
		"external":  external.New(),
		"helm":      helm.New(),
		"jinja2":    jinja2.New(),
		"jsonnet":   jsonnet.New(),
		"kadet":     components,
		"kustomize": kustomize.New(),
		"remove":    remove.New(),
	}, done
}
