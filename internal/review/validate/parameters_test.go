package validate_test

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/internal/review/validate"
	"github.com/purser-dev/purser/pkg/diag"
)

func checkParameters(t *testing.T, schema, parameters string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{
		"inventory/schema.yml": {Data: []byte(schema)},
		"schemas/port.json":    {Data: []byte("\ufeff" + `{"type": "integer", "maximum": 65535}`)},
	}); err != nil {
		t.Fatal(err)
	}
	document, err := codec.ReadYAML([]byte(parameters), codec.ReadOptions{File: "c.yml"})
	if err != nil {
		t.Fatal(err)
	}
	checker, err := validate.OpenParameters(files.NewTree(dir), "inventory", reftypes.New())
	if checker != nil {
		checker.NoCode = true
	}
	text := diag.Printer{}.Format(append(diag.All(err), checker.Check(document, "t.yml")...)...)
	return strings.Join(strings.Fields(strings.NewReplacer("by inventory/schema.yml", "", "error:", "").Replace(text)), " ")
}

func TestParameters(t *testing.T) {
	for _, c := range []struct{ schema, parameters, want string }{
		{"# nothing yet", "a: 1", ""},
		{"properties: {a: {maximum: 5}}", "b: 1\na: 7", "c.yml:2:4: a must be at most 5"},
		{"properties: {a: {items: {type: string}}}", "a: [x, 12]", "c.yml:1:8: a[1] must be a string, not an integer hint: put it in quotes"},
		{"{properties: {replicas: {}}, additionalProperties: false}", "kapitan: {}\n_reclass_: {}\nreplcas: 9",
			`c.yml:3:1: replcas is not in the schema hint: did you mean "replicas"?`},
		{"required: [region]", "a: 1", "t.yml: region is required"},
		{"required: [region]", "regoin: 1", `c.yml:1:1: region is required hint: "regoin" is set; did you mean "region"?`},
		{"properties: {db: {required: [host]}}", "a: 1\ndb:\n  port: 1", "c.yml:2:1: db.host is required"},
		{"properties: {a: {enum: [prod, dev]}}", "a: prd", `c.yml:1:4: a must be "prod" or "dev" hint: did you mean "prod"?`},
		{"additionalProperties: {pattern: '^(?!latest)'}", "a.b: latest\n80: v1", `c.yml:1:6: ["a.b"] must match ^(?!latest)`},
		{"additionalProperties: {anyOf: [{type: integer}, {type: boolean}]}", "a: []", "c.yml:1:1: a must be a boolean or an integer, not a list"},
		{"additionalProperties: {oneOf: [{type: integer}, {required: [x]}]}", "a: {}", "c.yml:1:1: a.x is required"},
		{"additionalProperties: {type: string, format: date}", "a: 2030-01-02", ""},
		{"additionalProperties: {type: number, minimum: 0}", "a: .inf", "c.yml:1:4: a must be a number, not .inf or .nan"},
		{"properties: {a: {$ref: ../schemas/port.json}}", "a: 70000", "c.yml:1:4: a must be at most 65535"},

		{"additionalProperties: {enum: [a], pattern: ^a, maxLength: 1, format: ipv4}", "a: x?{env:a}", ""},
		{"additionalProperties: {oneOf: [{const: a}, {const: b}]}", "a: ?{env:a}", ""},
		{"additionalProperties: {type: integer}", "a: ?{env:a}\nb: ???", "c.yml:1:4: a must be an integer, not a string hint: a tag stands for a string"},

		{"required: region", "", "inventory/schema.yml:1:11: this is no JSON Schema: required must be a list, not a string"},
		{"$ref: gone.yml", "", "inventory/schema.yml: cannot read inventory/gone.yml:"},
		{"$ref: http://me:pw@127.0.0.1:1/s.json", "", "inventory/schema.yml: the schema refers to http://127.0.0.1:1/s.json, and only files are read"},
	} {
		got := checkParameters(t, c.schema, c.parameters)
		if c.parameters == "" && strings.HasPrefix(got, c.want) || got == c.want {
			continue
		}
		t.Errorf("%s\ngot  %s\nwant %s", c.schema, got, c.want)
	}
}
