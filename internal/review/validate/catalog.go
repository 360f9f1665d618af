package validate

import (
	"context"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/purser-dev/purser/internal/compile/host"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/internal/review/manifest"
	"github.com/purser-dev/purser/internal/review/validate/builtin"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

const builtinURL = "kubernetes:///"

// A catalog finds the schemas of kinds. Once its folders are added, it is safe for concurrent use.
type catalog struct {
	*compiler
	builtin builtin.Schemas
	folders []schemaFolder
	sources once.Map[string, *source]
}

// A source is a schema that is compiled when an object first needs it.
type source struct {
	url     string
	openAPI value.Value // if it is part of a CRD
	origin  diag.Pos
	schema  once.Map[struct{}, schema]
}

// A schemaFolder is one of --schemas.
type schemaFolder struct {
	defined map[kindID]*source
	// named has files by their names, and by their folders' names and theirs: in lower case, without the extension.
	named map[string]string
}

func newCatalog(tree *files.Tree) (c *catalog, err error) {
	c = &catalog{compiler: newCompiler(tree, jsonschema.Draft4)}
	for _, format := range kubernetesFormats() {
		c.library.RegisterFormat(format)
	}
	c.loaders["kubernetes"] = loaderFunc(func(address string) (any, error) {
		name, _ := url.PathUnescape(strings.TrimPrefix(address, builtinURL)) // the library has parsed it
		return jsonschema.UnmarshalJSON(strings.NewReader(c.builtin.ByName[name]))
	})
	c.builtin, err = builtin.Open()
	return c, err
}

func (c *catalog) source(url string, openAPI value.Value, origin diag.Pos) *source {
	return c.sources.Value(url, func() *source { return &source{url: url, openAPI: openAPI, origin: origin} })
}

// define adds what a CRD describes to the map. Equal schemas share one source.
func (c *catalog) define(into map[kindID]*source, d manifest.Document, origin diag.Pos) {
	for id, openAPI := range definedBy(d) {
		into[id] = c.source(fmt.Sprintf("crd:///%x", host.DigestOf(openAPI)), openAPI, origin)
	}
}

func (c *catalog) fileSource(path string) *source {
	return c.source(fileURL(path), value.Value{}, diag.Pos{File: c.tree.Display(path)})
}

func (c *catalog) schemaOf(ctx context.Context, s *source) (schema, error) {
	return s.schema.Get(ctx, struct{}{}, func() (schema, error) {
		if s.openAPI.IsNull() {
			return c.compile(s.url, nil, s.origin)
		}
		return c.compile(s.url, fromCRD(s.openAPI), s.origin)
	})
}

// find returns the schema that the first folder has for a kind, or else the built-in one, or nil.
func (c *catalog) find(id kindID) *source {
	for _, folder := range c.folders {
		if s := folder.defined[id]; s != nil {
			return s
		}
		for _, name := range fileNames(id) {
			if path, found := folder.named[name]; found {
				return c.fileSource(path)
			}
		}
	}
	if _, found := c.builtin.ByName[id.String()]; found {
		return c.source(builtinURL+url.PathEscape(id.String()), value.Value{}, diag.Pos{})
	}
	return nil
}

// fileNames are those that kubeconform, its openapi2jsonschema and the CRDs catalog give the schema of a kind.
func fileNames(id kindID) []string {
	kind := strings.ToLower(id.kind)
	group, version, hasGroup := strings.Cut(strings.ToLower(id.apiVersion), "/")
	if !hasGroup {
		return []string{kind + "-" + group}
	}
	short, _, _ := strings.Cut(group, ".")
	names := []string{group + "/" + kind + "_" + version}
	for _, joint := range []string{"-", "_"} {
		names = append(names, kind+joint+group+joint+version, kind+joint+short+joint+version)
	}
	if strings.Contains(group, ".") {
		names = append(names, kind+"_"+version)
	}
	return names
}

var (
	endsInVersion = once.Regexp(`[-_]v\d+((alpha|beta)\d+)?$`)
	isGroup       = once.Regexp(`^[a-z][a-z0-9-]*(\.[a-z0-9-]+)*\.[a-z]+$`)
)

func (c *catalog) addFolder(dir string) error {
	folder := schemaFolder{map[kindID]*source{}, map[string]string{}}
	err := files.Walk(c.tree.NewReader(""), c.tree.Abs(dir), func(entry files.Entry) error {
		switch {
		case entry.Name != "" && strings.HasPrefix(path.Base(entry.Name), "."):
			return fs.SkipDir
		case !entry.Info.IsDir() && slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(path.Ext(entry.Path))):
			return c.addFile(folder, entry.Path)
		}
		return nil
	})
	if err == nil && len(folder.defined)+len(folder.named) == 0 {
		return diag.Newf("there is no schema in %s", dir).WithHint("it takes CRDs, and JSON Schemas with names such as widget_v1.json")
	}
	c.folders = append(c.folders, folder)
	return err
}

// addFile does not read JSON whose name says what it describes: a catalog has thousands of such files.
func (c *catalog) addFile(folder schemaFolder, file string) error {
	shown := c.tree.Display(file)
	lower := strings.ToLower(strings.TrimPrefix(fileURL(file), "file://"))
	name, parent := strings.TrimSuffix(path.Base(lower), path.Ext(lower)), path.Base(path.Dir(lower))
	byName := endsInVersion().MatchString(name)
	if !byName || path.Ext(lower) != ".json" {
		data, err := c.tree.FS().ReadFile(file)
		if err != nil {
			return err
		}
		documents, err := manifest.Parse(shown, files.Text(data))
		if err != nil {
			return err
		}
		for _, d := range manifest.Flatten(documents) {
			c.define(folder.defined, d, diag.Pos{File: shown})
			for _, kind := range d.Get("x-kubernetes-group-version-kind").Items() {
				id := kindID{path.Join(kind.Get("group").Text(), kind.Get("version").Text()), kind.Get("kind").Text()}
				folder.defined[id] = c.fileSource(file)
			}
			byName = byName && d.KindName() == ""
		}
	}
	if byName {
		folder.named[parent+"/"+name] = file
		if !isGroup().MatchString(parent) || strings.Count(name, "_") != 1 {
			folder.named[name] = file // but another group's kind of that name is another kind
		}
	}
	return nil
}
