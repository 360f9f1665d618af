// Package kustomize is the input type that builds overlays with the user's kustomize program.
package kustomize

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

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
	if err := checkPatches(step.Entry); err != nil {
		return err
	}
	command, err := buildCommand(step.Entry.Get("kustomize_args"))
	if err != nil {
		return err
	}
	owners := map[string]string{} // by file name, the object that the file holds
	return step.EachMatch(func(dir string) error {
		objects, err := o.build(ctx, command, step.Entry, dir)
		if err != nil {
			return err
		}
		return o.write(ctx, step, objects, owners)
	})
}

func buildCommand(flags value.Value) (proc.Command, error) {
	args := []string{"build"}
	for _, flag := range flags.Items() {
		name, _, _ := strings.Cut(flag.Text(), "=")
		if name == "--output" || strings.HasPrefix(name, "-o") {
			return proc.Command{}, diag.Errorf(flag.Pos(), "kustomize_args cannot have %s", name).
				WithHint("the step's output_path says where the files go")
		}
		args = append(args, flag.Text())
	}
	return proc.Timeout{Variable: "PURSER_KUSTOMIZE_TIMEOUT", Default: 5 * time.Minute}.Apply(proc.Command{
		Program:     "kustomize",
		Args:        args,
		InstallHint: "install kustomize (https://kubectl.docs.kubernetes.io/installation/kustomize/) and put it on PATH",
	})
}

func (o overlays) build(ctx context.Context, command proc.Command, entry value.Value, dir string) ([]value.Value, error) {
	if err := tool.NeedFolder(o.host, dir, "name the folder that holds kustomization.yaml"); err != nil {
		return nil, err
	}
	dependOnOverlay(o.host, dir, map[string]bool{})
	wrapper, err := tool.Scratch(o.host)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(wrapper)
	if err := writeWrapper(o.host, wrapper, dir, entry); err != nil {
		return nil, err
	}
	command.Label = "kustomize build " + o.host.Display(dir)
	command.Args = append(slices.Clone(command.Args), wrapper)
	result, err := o.host.Run(ctx, input.Program{Command: command})
	if err != nil {
		err = tool.HintIf(err, "is not in or below", "to allow files and links outside an overlay, set kustomize_args: [--load-restrictor=LoadRestrictionsNone]")
		return nil, tool.HintIf(err, "must specify --enable-helm", "set kustomize_args: [--enable-helm]")
	}
	return tool.Documents(result.Stdout, "kustomize's output for "+o.host.Display(dir))
}

func (o overlays) write(ctx context.Context, out input.Output, objects []value.Value, owners map[string]string) error {
	for _, object := range objects {
		name, err := o.fileName(ctx, object)
		if err != nil {
			return err
		}
		// The same object from a later input replaces the earlier one, as any file does.
		owner := describe(object)
		if earlier, taken := owners[name]; taken && earlier != owner {
			return diag.Errorf(diag.Pos{}, "%s and %s would both be written to %s", earlier, owner, name).
				WithHint("a file is named after its object's name and kind: rename one, or build them in steps with different output paths")
		}
		owners[name] = owner
		if err := out.WriteTree(ctx, name, object, input.TreeOptions{Exported: true, KeepBare: true}); err != nil {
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
