package kustomize

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/input/tool"
	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

const kustomizationFile = "kustomization.yaml"

// An overlay is a folder to build, and all that kustomize reads for it.
type overlay struct {
	host  input.Host
	dir   string
	reads []input.Read
	pulls bool // kustomize may download a chart into it or into a base

	layout   *tool.Layout
	absolute []input.Read // the files that it names so, which no copy can stand in for
	refused  error

	unrestricted bool // a file may name one outside its folder
	seen         map[string]bool
}

func explore(host input.Host, dir string, args []string) *overlay {
	o := &overlay{host: host, dir: dir, layout: tool.NewLayout(host), reads: []input.Read{{Kind: input.Variable, Name: "KUSTOMIZE_*"}}, seen: map[string]bool{}}
	for _, arg := range args {
		o.unrestricted = o.unrestricted || strings.Contains(arg, "LoadRestrictionsNone")
		if strings.HasPrefix(arg, "--enable-alpha-plugins") || strings.HasPrefix(arg, "--enable-exec") {
			o.unknown("kustomize's plugins")
		}
	}
	o.follow(dir)
	return o
}

func (o *overlay) unknown(what string) {
	o.reads = append(o.reads, input.Read{Kind: input.Unknown, Name: what})
}

// kustomizationIn returns the kustomization of a folder, or null. What is wrong with it is for kustomize to say.
func (o *overlay) kustomizationIn(dir string, names ...string) value.Value {
	for _, name := range names {
		if text, err := o.host.ReadFile(o.layout.Known(filepath.Join(dir, name))); err == nil {
			content, err := codec.ReadYAML(text, codec.ReadOptions{AllText: true, Dialect: codec.Kubectl})
			if err != nil {
				o.unknown("a kustomization that does not parse")
			}
			return content
		}
	}
	return value.Value{}
}

func (o *overlay) kustomization(dir string) value.Value {
	return o.kustomizationIn(dir, kustomizationFile, "kustomization.yml", "Kustomization")
}

// follow adds a file, or a folder and what its kustomization leads to.
func (o *overlay) follow(path string) {
	o.reads = append(o.reads, input.Read{Kind: input.Below, Name: path})
	resolved := o.layout.Follow(path) // kustomize takes .. from there
	if o.seen[resolved] {
		return
	}
	o.seen[resolved] = true
	if info, err := o.host.Stat(o.layout.Known(path)); err != nil || !info.IsDir() {
		return
	}
	for _, e := range o.kustomization(resolved).Entries() {
		switch key := e.Key.Text(); key {
		case "resources", "bases", "components", "crds", "configurations", "patchesStrategicMerge":
			o.followAll(resolved, e.Value, key == "resources" || key == "bases" || key == "components")
		case "generators", "transformers", "validators":
			o.followAll(resolved, e.Value, true)
			o.followPlugins(resolved, e.Value)
		case "helmCharts", "helmChartInflationGenerator", "helmGlobals":
			o.pulls = true
			o.unknown("a chart that kustomize renders")
			o.followNamed(resolved, e.Value)
		case "patches", "patchesJson6902", "replacements", "openapi", "configMapGenerator", "secretGenerator":
			o.followNamed(resolved, e.Value)
		}
	}
}

var outside = once.Regexp(`\.\./[^\s"',\]}]+`)

// followPlugins looks at the configurations of plugins, which may name files too.
func (o *overlay) followPlugins(dir string, list value.Value) {
	for _, item := range list.Items() {
		text, _ := o.host.ReadFile(o.layout.Known(filepath.Join(dir, item.Text()))) // it may be a folder, or the configuration itself
		if strings.Contains(item.Text()+string(text), "HelmChartInflationGenerator") {
			o.pulls = true
			o.unknown("a chart that kustomize renders")
		} else if o.unrestricted || strings.Contains(item.Text()+string(text), "://") {
			o.unknown("what a plugin's configuration names")
		}
		for _, name := range outside().FindAllString(item.Text()+"\n"+string(text), -1) {
			o.follow(filepath.Join(dir, name)) // a copy of the overlay must have it
		}
	}
}

// followNamed follows the fields of v, at any depth, that name files.
func (o *overlay) followNamed(dir string, v value.Value) {
	for _, item := range v.Items() {
		o.followNamed(dir, item)
	}
	for _, e := range v.Entries() {
		if slices.Contains([]string{"path", "files", "envs", "env", "chartHome", "valuesFile", "additionalValuesFiles"}, e.Key.Text()) {
			o.followAll(dir, e.Value, false)
		}
	}
}

// followAll follows a name, or a list of them. A resource that is not here is remote.
func (o *overlay) followAll(dir string, names value.Value, mayBeRemote bool) {
	for _, item := range append(names.Items(), names) {
		name := item.Text()
		if name == "" || strings.Contains(name, "\n") { // the content itself
			continue
		}
		if _, file, keyed := strings.Cut(name, "="); keyed && !mayBeRemote && !strings.Contains(name, "://") {
			name = file
		}
		if filepath.IsAbs(name) {
			o.followAbsolute(filepath.Clean(name))
			continue
		}
		name = filepath.Join(dir, name)
		known := o.layout.Known(name)
		if _, err := o.host.Stat(known); err != nil && o.host.IsOnDisk(known) && (mayBeRemote || strings.Contains(item.Text(), "://")) {
			o.unknown("a remote base")
		}
		o.follow(name)
	}
}

// followAbsolute adds a file, or a folder of charts: kustomize takes no base by such a path.
func (o *overlay) followAbsolute(name string) {
	o.absolute = append(o.absolute, input.Read{Kind: input.Below, Name: name})
	if _, own := files.Below(o.host.Settings().OwnOutput, o.layout.Known(name)); own {
		o.refused = diag.Newf("kustomize cannot be shown the new %s, since a kustomization names it by an absolute path", o.host.Display(name)).
			WithHint("write the path from the kustomization's folder")
	}
}
