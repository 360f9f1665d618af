// Package builtin is the list of the input types that come with purser.
package builtin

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
	"github.com/purser-dev/purser/internal/input/pycode"
	"github.com/purser-dev/purser/internal/input/remove"
)

// Types returns them with empty caches. None does any work until a step needs it.
func Types() []input.Type {
	python := &pycode.Runtime{}
	return []input.Type{
		jsonnet.New(),
		jinja2.New(python),
		helm.New(),
		kadet.New(python),
		copyfiles.New(),
		remove.New(),
		external.New(),
		kustomize.New(),
		cuelang.New(),
	}
}
