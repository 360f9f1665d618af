package jsonnet

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"unicode/utf8"

	"github.com/google/go-jsonnet/ast"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/lang/jsonnet"
	"github.com/purser-dev/purser/internal/python/deflate"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

func (e *evaluation) natives() []jsonnet.Native {
	inventoryParams := []ast.Identifier{"target", "inv_path"}
	return []jsonnet.Native{
		{Name: "$inventory", Params: inventoryParams, Call: func(args []any) (any, error) { return e.inventoryKey(args) }},
		{Name: "inventory", Params: inventoryParams, Call: func(args []any) (any, error) {
			key, err := e.inventoryKey(args)
			if err != nil {
				return nil, err
			}
			return e.wholeInventory(key)
		}},
		{Name: "topics", Params: []ast.Identifier{"name"}, Call: e.topics},
		unary("file_read", "name", e.fileRead),
		unary("file_exists", "name", e.fileExists),
		unary("dir_files_list", "name", e.dirFilesList),
		unary("dir_files_read", "name", e.dirFilesRead),
		unary("yaml_load", "name", e.yamlLoad),
		unary("yaml_load_stream", "name", e.yamlLoadStream),
		unary("yaml_dump", "obj", e.yamlDump),
		unary("yaml_dump_stream", "obj", e.yamlDumpStream),
		unary("sha256_string", "obj", sha256String),
		unary("gzip_b64", "obj", gzipBase64),
		unary("reveal", "text", e.reveal),
		onStrings("jinja2_render_file", []ast.Identifier{"name", "ctx"}, func(args []string) (any, error) { return e.render(args[0], args[1]) }),
		onStrings("jsonschema_validate", []ast.Identifier{"obj", "schema_obj"}, func(args []string) (any, error) { return validate(args[0], args[1]) }),
	}
}

func unary(name string, parameter ast.Identifier, call func(string) (any, error)) jsonnet.Native {
	return onStrings(name, []ast.Identifier{parameter}, func(args []string) (any, error) { return call(args[0]) })
}

func onStrings(name string, parameters []ast.Identifier, call func([]string) (any, error)) jsonnet.Native {
	return jsonnet.Native{Name: name, Params: parameters, Call: func(args []any) (any, error) {
		texts := make([]string, len(args))
		for i, arg := range args {
			var ok bool
			if texts[i], ok = arg.(string); !ok {
				return nil, fmt.Errorf("%s: %s must be a string, not %s", name, parameters[i], typeName(arg))
			}
		}
		return call(texts)
	}}
}

func typeName(arg any) string {
	switch arg.(type) {
	case nil:
		return "null"
	case bool:
		return "a boolean"
	case string:
		return "a string"
	case float64:
		return "a number"
	case []any:
		return "an array"
	}
	return "an object"
}

// parseArgument reads the JSON that the library made of an argument. A string arrives as it is, and so is rarely JSON.
func parseArgument(function, text string) (value.Value, error) {
	v, err := codec.ReadJSON([]byte(text), codec.ReadOptions{Private: true})
	if err != nil {
		return v, notJSON(function, diag.All(err)[0].Message)
	}
	return v, nil
}

func notJSON(function, reason string) error {
	return diag.Errorf(diag.Pos{}, "%s cannot read its argument as JSON: %s", function, reason).
		WithHint("pass an object or an array; a string is taken for JSON text")
}

func (e *evaluation) yamlDump(text string) (any, error) {
	document, err := parseArgument("yaml_dump", text)
	if err != nil {
		return nil, err
	}
	return e.host.DumpYAML(document), nil
}

func (e *evaluation) yamlDumpStream(text string) (any, error) {
	documents, err := parseArgument("yaml_dump_stream", text)
	if err != nil {
		return nil, err
	}
	if documents.Kind() != value.List {
		return nil, diag.Errorf(diag.Pos{}, "yaml_dump_stream needs an array of documents, not %s", typeName(jsonnet.ToJsonnet(documents))).
			WithHint("use yaml_dump for one document")
	}
	return e.host.DumpYAML(documents.Items()...), nil
}

func sha256String(text string) (any, error) {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:]), nil
}

func gzipBase64(text string) (any, error) {
	return base64.StdEncoding.EncodeToString(deflate.Gzip([]byte(text))), nil
}

func (e *evaluation) reveal(text string) (any, error) {
	result, err := e.host.Reveal(e.ctx, value.NewString(text), input.AnyRef)
	revealed := result.Text()
	if err == nil && !utf8.ValidString(revealed) {
		err = diag.Errorf(diag.Pos{}, "the value of a ref in %q is not UTF-8 text, so a Jsonnet string cannot hold it", text)
	}
	return revealed, err
}

func (e *evaluation) render(name, context string) (any, error) {
	vars, err := parseArgument("jinja2_template", context)
	if err != nil {
		return nil, err
	}
	if vars.Kind() != value.Map {
		return nil, fmt.Errorf("the context of jinja2_template must be an object, not %s", typeName(jsonnet.ToJsonnet(vars)))
	}
	path, err := e.find(name, "template")
	if err != nil {
		return nil, err
	}
	return e.host.Render(e.ctx, path, vars)
}
