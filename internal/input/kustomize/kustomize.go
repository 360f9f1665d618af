// Package kustomize is the input type that builds overlays with the user's kustomize program.
package kustomize

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/input/tool"
	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// New returns the kustomize input type.
func New() input.Type {
	return input.Type{
		Name:   "kustomize",
		Fields: fields(),
		Start:  func(host input.Host) input.Input { return overlays{host} },
	}
}

type overlays struct{ host input.Host }

func (o overlays) Compile(ctx context.Context, step input.Step) error {
	settings, err := decode(step.Entry)
	if err != nil {
		return err
	}
	owners := map[string]string{} // by file name, the object that the file holds
	var notRun error
	err = step.EachMatch(func(dir string) error {
		objects, err := o.build(ctx, settings, dir)
		if errors.Is(err, input.ErrNotRun) {
			notRun = err // the other overlays have reads too
			return nil
		} else if err != nil {
			return err
		}
		return o.write(ctx, step, objects, owners)
	})
	return errors.Join(err, notRun)
}

func (o overlays) build(ctx context.Context, settings overlaySettings, dir string) ([]object, error) {
	if err := tool.NeedFolder(o.host, dir, "name the folder that holds kustomization.yaml"); err != nil {
		return nil, err
	}
	command, err := proc.Timeout{Variable: "PURSER_KUSTOMIZE_TIMEOUT", Default: 5 * time.Minute}.Apply(proc.Command{
		Program:     "kustomize",
		Label:       "kustomize build " + o.host.Display(dir),
		InstallHint: "install kustomize (https://kubectl.docs.kubernetes.io/installation/kustomize/) and put it on PATH",
	})
	if err != nil {
		return nil, err
	}
	found := explore(o.host, dir, settings.args)
	p := input.Program{Command: command, Reads: found.reads, Version: []string{"version"}}
	root, err := found.prepare(&p, settings)
	if err != nil {
		return nil, err
	}
	p.Args = slices.Concat([]string{"build"}, settings.args, []string{root})
	result, err := o.host.Run(ctx, p)
	if err != nil {
		err = tool.HintIf(err, "is not in or below", "to allow files and links outside an overlay, set kustomize_args: [--load-restrictor=LoadRestrictionsNone]")
		return nil, tool.HintIf(err, "must specify --enable-helm", "set kustomize_args: [--enable-helm]")
	}
	quoting := o.host.Settings().Quoting
	documents, err := tool.Documents(result.Stdout, "kustomize's output for "+o.host.Display(dir), quoting)
	objects := make([]object, len(documents))
	for i, document := range documents {
		objects[i].content = document
	}
	if err == nil && quoting == codec.Safe {
		err = rehash(ctx, o.host, objects)
	}
	return objects, err
}

// An object is one document of kustomize's output.
type object struct {
	content value.Value
	sources []input.Source // the values that the hashes in its names follow
}

func (o overlays) write(ctx context.Context, step input.Step, objects []object, owners map[string]string) error {
	for _, object := range objects {
		name, err := o.fileName(ctx, object.content)
		if err != nil {
			return err
		}
		// The same object from a later input replaces the earlier one, as any file does.
		owner := describe(object.content)
		if earlier, taken := owners[name]; taken && earlier != owner {
			return diag.Newf("%s and %s would both be written to %s", earlier, owner, name).
				WithHint("a file is named after its object's name and kind: rename one, or build them in steps with different output paths")
		}
		owners[name] = owner
		if err := step.WriteTree(ctx, name, object.content, input.TreeOptions{Exported: true, KeepBare: true, Sources: object.sources}); err != nil {
			return err
		}
	}
	return nil
}

func (o overlays) fileName(ctx context.Context, object value.Value) (string, error) {
	name, kind := object.Get("metadata").Get("name"), object.Get("kind").Text()
	if name.IsNull() || kind == "" {
		return "output.yaml", nil
	}
	// Tags go first, because a tag in lower case names another ref.
	name, err := o.host.Reveal(ctx, name, input.EnvRefs)
	return strings.ToLower(pyfmt.Str(name)+"-"+kind) + ".yaml", err
}

func describe(object value.Value) string {
	metadata := object.Get("metadata")
	text := fmt.Sprintf("%s %s %s", object.Get("apiVersion").Text(), object.Get("kind").Text(), pyfmt.Str(metadata.Get("name")))
	if namespace := metadata.Get("namespace"); !namespace.IsNull() {
		text += " in namespace " + pyfmt.Str(namespace)
	}
	return strings.TrimSpace(text)
}
