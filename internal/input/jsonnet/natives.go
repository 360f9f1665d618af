package jsonnet

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/lang/jsonnet"
	"github.com/purser-dev/purser/internal/python/deflate"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

func (e *evaluation) natives() []jsonnet.Native {
	return []jsonnet.Native{
		{Name: "inventory", Params: []string{"target", "inv_path"}, Call: e.inventory},
		{Name: "topics", Params: []string{"name"}, Call: e.topics},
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
		binary("jinja2_render_file", "name", "ctx", e.render),
		binary("jsonschema_validate", "obj", "schema_obj", e.validate),
	}
}

func unary(name, parameter string, call func(string) (value.Value, error)) jsonnet.Native {
	return onStrings(name, []string{parameter}, func(args []value.Value) (value.Value, error) { return call(args[0].Text()) })
}

func binary(name, first, second string, call func(a, b string) (value.Value, error)) jsonnet.Native {
	return onStrings(name, []string{first, second}, func(args []value.Value) (value.Value, error) { return call(args[0].Text(), args[1].Text()) })
}

func onStrings(name string, parameters []string, call func([]value.Value) (value.Value, error)) jsonnet.Native {
	return jsonnet.Native{Name: name, Params: parameters, Call: func(args []value.Value) (*jsonnet.Data, error) {
		for i, arg := range args {
			if arg.Kind() != value.String {
				return nil, fmt.Errorf("%s: %s must be a string, not %s", name, parameters[i], jsonnet.TypeName(arg))
			}
		}
		result, err := call(args)
		return &jsonnet.Data{Value: result}, err
	}}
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
	return diag.Newf("%s cannot read its argument as JSON: %s", function, reason).
		WithHint("pass an object or an array; a string is taken for JSON text")
}

func (e *evaluation) yamlDump(text string) (value.Value, error) {
	document, err := parseArgument("yaml_dump", text)
	if err != nil {
		return value.Value{}, err
	}
	return value.NewString(e.host.DumpYAML(e.ctx, document)), nil
}

func (e *evaluation) yamlDumpStream(text string) (value.Value, error) {
	documents, err := parseArgument("yaml_dump_stream", text)
	if err != nil {
		return value.Value{}, err
	}
	if documents.Kind() != value.List {
		return value.Value{}, diag.Newf("yaml_dump_stream needs an array of documents, not %s", jsonnet.TypeName(documents)).
			WithHint("use yaml_dump for one document")
	}
	return value.NewString(e.host.DumpYAML(e.ctx, documents.Items()...)), nil
}

func sha256String(text string) (value.Value, error) {
	sum := sha256.Sum256([]byte(text))
	return value.NewString(hex.EncodeToString(sum[:])), nil
}

func gzipBase64(text string) (value.Value, error) {
	return value.NewString(base64.StdEncoding.EncodeToString(deflate.Gzip([]byte(text)))), nil
}

func (e *evaluation) reveal(text string) (value.Value, error) {
	result, err := e.host.Reveal(e.ctx, value.NewString(text), input.AnyRef)
	if err == nil && !utf8.ValidString(result.Text()) {
		err = diag.Newf("the value of a ref in %q is not UTF-8 text, so a Jsonnet string cannot hold it", text)
	}
	return result, err
}

func (e *evaluation) render(name, context string) (value.Value, error) {
	vars, err := parseArgument("jinja2_template", context)
	if err != nil {
		return value.Value{}, err
	}
	if vars.Kind() != value.Map {
		return value.Value{}, fmt.Errorf("the context of jinja2_template must be an object, not %s", jsonnet.TypeName(vars))
	}
	path, err := e.find(name, "template")
	if err != nil {
		return value.Value{}, err
	}
	rendered, err := e.host.Render(e.ctx, input.Template{Path: path, Vars: vars})
	return value.NewString(strings.ToValidUTF8(rendered, "\ufffd")), err
}
