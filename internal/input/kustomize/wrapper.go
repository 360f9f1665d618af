package kustomize

import (
	"fmt"
	"net/url"
	"path"
	"path/filepath"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/input/tool"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

const wrapperFolder = "wrapper"

// prepare gives p the files that the step needs beside the overlay, and returns the folder to build.
func (o *overlay) prepare(p *input.Program, step overlaySettings) (root string, err error) {
	settings := o.host.Settings()
	if o.refused != nil {
		return "", o.refused
	}
	root = o.layout.Follow(o.dir) // kustomize resolves links before it takes ..
	if o.layout.IsNeeded(p.Reads) || o.pulls && settings.Mode != input.Build {
		root = o.layout.Give(p, o.dir)
	}
	p.Reads = append(p.Reads, o.absolute...)
	own := o.kustomization(o.dir)
	if settings.Quoting == codec.Kapitan {
		// Kapitan sets the overlay's namespace a second time, and loses its buildMetadata.
		own = value.Value{}
		if step.namespace == "" {
			step.namespace = o.kustomizationIn(o.dir, kustomizationFile).Get("namespace").Text()
		}
	} else if step.namespace == "" && len(step.patches) == 0 {
		return root, nil
	}
	resource, err := filepath.Rel(filepath.Join(settings.ScratchDir, wrapperFolder), root) // kustomize refuses an absolute one
	if filepath.Base(resource) == ".." {
		return "", diag.Newf("%s contains the staging folder, which kustomize would take for a cycle", o.host.Display(o.dir)).
			WithHint("keep the overlay in a folder of its own, and TMPDIR outside it")
	}
	p.Given = append(p.Given, wrapper(resource, step, own.Get("buildMetadata"))...)
	return filepath.Join(settings.ScratchDir, wrapperFolder), err
}

// wrapper returns the files of a kustomization that adds a step's namespace and patches to the one at resource.
func wrapper(resource string, step overlaySettings, buildMetadata value.Value) (given []input.File) {
	var patches []value.Value
	for i, named := range step.patches {
		// The key is there for kustomize's messages. It may hold a slash, or be "kustomization".
		name := fmt.Sprintf("patch-%d-%.100s.yaml", i+1, url.QueryEscape(pyfmt.Str(named.Key)))
		given = append(given, input.File{Name: path.Join(wrapperFolder, name), Data: tool.QuotedYAML(named.Value.Get("patch"))})
		patches = append(patches, value.NewMap(value.Field("path", value.NewString(name)), value.Field("target", named.Value.Get("target"))))
	}
	return append(given, input.File{Name: path.Join(wrapperFolder, kustomizationFile), Data: tool.QuotedYAML(value.NewMap(
		value.Field("resources", value.NewList(value.NewString(filepath.ToSlash(resource)))),
		value.Field("namespace", value.NewString(step.namespace)),
		value.Field("patches", value.NewList(patches...)),
		value.Field("buildMetadata", buildMetadata),
	))})
}
