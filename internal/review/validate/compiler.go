package validate

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A compiler makes schemas from the project's files, and never from the network. It is safe for concurrent use.
type compiler struct {
	tree    *files.Tree
	loaders jsonschema.SchemeURLLoader

	mutex     sync.Mutex
	library   *jsonschema.Compiler
	documents map[string]value.Value // by URL, for the positions of their faults
}

// A schema is ready to check values, also concurrently.
type schema struct {
	*jsonschema.Schema
	from *compiler
}

func newCompiler(tree *files.Tree, draft *jsonschema.Draft) *compiler {
	c := &compiler{tree: tree, library: jsonschema.NewCompiler(), documents: map[string]value.Value{}}
	c.loaders = jsonschema.SchemeURLLoader{"file": loaderFunc(c.loadFile)}
	c.library.DefaultDraft(draft)
	c.library.AssertFormat()
	c.library.UseLoader(c.loaders)
	return c
}

type loaderFunc func(url string) (any, error)

func (f loaderFunc) Load(url string) (any, error) { return f(url) }

func fileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

func (c *compiler) loadFile(url string) (any, error) {
	path, err := jsonschema.FileLoader{}.ToFile(url)
	if err != nil {
		return nil, err
	}
	data, err := c.tree.FS().ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", c.tree.Display(path), files.Cause(err))
	}
	read := codec.ReadYAML
	if strings.EqualFold(filepath.Ext(path), ".json") {
		read = codec.ReadJSON
	}
	document, err := read(files.Text(data), codec.ReadOptions{File: c.tree.Display(path)})
	if document.IsNull() {
		document = value.NewMap() // a file of comments asks for nothing
	}
	c.documents[url] = document
	return instance{}.plain(document), err
}

// compileFile takes an absolute path.
func (c *compiler) compileFile(path string) (schema, error) {
	return c.compile(fileURL(path), nil, diag.Pos{File: c.tree.Display(path)})
}

// compile loads the document at url, unless it is given. A fault whose place is not known is put at origin.
func (c *compiler) compile(url string, document any, origin diag.Pos) (schema, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if document != nil {
		if err := c.library.AddResource(url, document); err != nil {
			return schema{}, err
		}
	}
	compiled, err := c.library.Compile(url)
	if err != nil {
		return schema{}, c.explain(err, origin)
	}
	return schema{compiled, c}, nil
}

func (c *compiler) explain(err error, origin diag.Pos) error {
	if load, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		if _, remote := errors.AsType[*jsonschema.UnsupportedURLSchemeError](load.Err); remote {
			address, _ := url.Parse(load.URL) // the library has parsed it
			address.User, address.RawQuery = nil, ""
			return diag.Errorf(origin, "the schema refers to %s, and only files are read", address).
				WithHint("save that schema in the project and refer to it by a relative path; a $id that is a URL makes such a path a URL too")
		}
		if located, ok := errors.AsType[*diag.Diagnostic](load.Err); ok {
			return located
		}
		return diag.Errorf(origin, "%w", load.Err)
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		document, known := c.documents[strings.TrimSuffix(invalid.URL, "#")]
		if failure, ok := errors.AsType[*jsonschema.ValidationError](invalid.Err); ok && known {
			var all []*diag.Diagnostic
			for _, f := range (instance{root: document, name: "the schema"}).faults(failure, nil) {
				all = append(all, f.diagnostic("this is no JSON Schema: ", origin))
			}
			return diag.Join(all)
		}
	}
	return diag.Errorf(origin, "the schema cannot be used").WithDetail(strings.ReplaceAll(err.Error(), fileURL(c.tree.Dir())+"/", ""))
}

// properties returns the names that the schema at a location knows.
func (c *compiler) properties(location string) []string {
	if c == nil {
		return nil
	}
	compiled, err := c.compile(location, nil, diag.Pos{})
	if err != nil {
		return nil
	}
	return slices.Collect(maps.Keys(compiled.Properties))
}
