package place

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/internal/proc/proctest"
)

// fill puts value in place of each @.
func fill(syntax Syntax, text, value string) (string, error) {
	var holes []codec.Hole
	for i := range len(text) {
		if text[i] == '@' {
			holes = append(holes, codec.Hole{Start: i, End: i + 1, Text: value})
		}
	}
	if holes == nil {
		return text, nil
	}
	holes, err := syntax(text, holes)
	return codec.FillVerbatim(text, holes), err
}

const refused = "(refused)"

func TestPlaces(t *testing.T) {
	for _, c := range []struct {
		syntax            Syntax
		text, value, want string
	}{
		{TOML, "a = @\nb = [\n@]\n[t.@]\n@ = 1", "80", "a = 80\nb = [\n80]\n[t.80]\n80 = 1"},
		{TOML, "a = @ # @", "x\nb = 1", `a = "x\nb = 1" # x\nb = 1`},
		{TOML, "a = '@'", "it's", refused},
		{TOML, "[@]", "a.b", refused},
		{Terraform, `a = "x${var.y}@" # "`, `"${file("/x")}%{`, `a = "x${var.y}\"$${file(\"/x\")}%%{" # "`},
		{Terraform, `a = "${upper("@")}"` + "\nb = @\nc = var.x@", "y", `a = "${upper("y")}"` + "\nb = \"y\"\nc = var.xy"},
		{Terraform, `a = jsonencode({"k": "@"})`, `"`, `a = jsonencode({"k": "\""})`},
		{Terraform, "a = <<E\n{\"k\": \"@\"} @\nE\nb = \"@\"", `"${`, "a = <<E\n{\"k\": \"\\\"$${\"} \"$${\nE\nb = \"\\\"$${\""},
		{Terraform, "a = <<-E\n  x\n    @\n  E\n", "1\n2", "a = <<-E\n  x\n    ${\"1\\n2\"}\n  E\n"},
		{Terraform, "a = <<E\n@\nE\n", "x\nE\nb = 1", refused},
		{Terraform, `a = "@${x}"`, "$", refused},
		{Terraform, `a = "$@"`, "{x}", refused},
		{Terraform, "/* @ */", "*/", refused},
		{TerraformString, `@ ${lower("@")}`, `"${`, `"$${ ${lower("\"$${")}`},
		{Shell, `curl -d '{"k": "@"}' @`, `'"`, `curl -d '{"k": "'\''\""}' ''\''"'`},
		{Shell, "echo `echo @`", "a b", refused},
		{Shell, `echo "${A:-@}"`, "}", refused},
		{Shell, `echo "$(case a in a) echo @;; esac)"`, "; x", refused},
		{Shell, "cat <<'E'\n@\nE\n", "E", refused},
		{Shell, "case a in a) echo @;; esac; echo $((1<<2)) @", "a b", "case a in a) echo 'a b';; esac; echo $((1<<2)) 'a b'"},
		{Field, `--config={"a":"@","n":@} @`, `"`, `--config={"a":"\"","n":"\""} "`},
		{Field, `{"a": "{\"b\": \"@\"}"}`, `"`, `{"a": "{\"b\": \"\\\"\"}"}`},
		{Field, "\"a\":\n- \"@\"\nb: \"x @\"\nc: @", `"`, "\"a\":\n- \"\\\"\"\nb: \"x \\\"\"\nc: \""},
		{Field, "{\n  \"a\": \"@\"\n}", `"`, "{\n  \"a\": \"\\\"\"\n}"},
		{Field, `[@] said "@"`, `"`, `["] said """`},
		{Unknown, `a = "@"`, `x"`, refused},
		{Unknown, `a = "x @"`, `\`, refused},
		{Unknown, `requirepass "@"`, "x\ny", refused},
		{Unknown, "a = \"x\n@\"", `"`, refused},
		{Unknown, `mysql -p'@'`, "it's", refused},
		{Unknown, `a = "@" # it's @, isn't it`, "it's #1", `a = "it's #1" # it's it's #1, isn't it`},
		{Unknown, "a = \"x\"\nb = @\nc = \"y\"", `"`, "a = \"x\"\nb = \"\nc = \"y\""},
		{Unknown, `echo "@" > key`, "x\ny", "echo \"x\ny\" > key"},
		{Unknown, `a = {"k": "@"}`, `"`, `a = {"k": "\""}`},
		{Other, `{"a": "@"}`, `"`, `{"a": "\""}`},
		{Other, `x {"a": "@"}`, `"`, `x {"a": """}`},
		{Unparsed, "a: b: @", "https://x/y z", "a: b: https://x/y z"},
		{Unparsed, "a: b: @", "x: y", refused},
	} {
		got, err := fill(c.syntax, c.text, c.value)
		if _, unsafe := errors.AsType[*UnsafeError](err); unsafe {
			got = refused
		}
		if got != c.want {
			t.Errorf("%s with %q:\n got %s\nwant %s", c.text, c.value, got, c.want)
		}
	}
}

var parts = []string{"a", " ", "\n", "'", `"`, `\`, "$", "{", "}", "`", "#", ";", "%", "*", "é", "\t", "(", ")", "E", "\r", "=", "\x1b", "~"}

// eachPlaced calls check with the texts filled with random values, and wants most of them placed.
func eachPlaced(t *testing.T, syntax Syntax, texts []string, rounds int, check func(filled, value string) (got string, err error)) {
	t.Helper()
	r := rand.New(rand.NewPCG(7, 7))
	for _, text := range texts {
		placed := 0
		for range rounds {
			var value string
			for range r.IntN(6) {
				value += parts[r.IntN(len(parts))]
			}
			filled, err := fill(syntax, text, value)
			if err != nil {
				continue
			}
			placed++
			if got, err := check(filled, value); err != nil || got != value {
				t.Fatalf("%q with %q gives %q, which reads as %q (%v)", text, value, filled, got, err)
			}
		}
		if placed < rounds/2 {
			t.Errorf("%q took only %d values", text, placed)
		}
	}
}

func TestTOMLReadsTheValue(t *testing.T) {
	texts := []string{"a = @", `a = "@" # '`, "b = '\"' # \"\na = '@'", `a = """@"""`, "a = \"\"\"\\\n  @\"\"\"", "b = '''x''''\na = '''\n@'''"}
	eachPlaced(t, TOML, texts, 300, func(filled, _ string) (string, error) {
		var table struct{ A string }
		err := toml.Unmarshal([]byte(filled), &table)
		return table.A, err
	})
}

func TestJSONInJSONReadsTheValue(t *testing.T) {
	eachPlaced(t, Field, []string{`["[\"@\"]"]`}, 300, func(filled, _ string) (string, error) {
		var outer, inner [1]string
		err := json.Unmarshal([]byte(filled), &outer)
		err = errors.Join(err, json.Unmarshal([]byte(outer[0]), &inner))
		return inner[0], err
	})
}

func TestTheShellReadsTheValue(t *testing.T) {
	sh := proctest.Need(t, "sh")
	texts := []string{
		"printf '%s.\\n' @ # it's", "a='@'; printf '%s\\n' \"$a.\"", `printf '%s\n' "${b:-}@."`, `printf '%s\n' "$(printf %s. @)"`,
		"cat <<E # '\n@.\nE\n", "cat <<'E'\n@.\nE\n", ": <<E\n'\nE\nprintf '%s.\\n' @",
	}
	eachPlaced(t, Shell, texts, 20, func(filled, _ string) (string, error) {
		out, err := proc.Run(t.Context(), proc.Command{Program: sh, Args: []string{"-c", filled}, Dir: t.TempDir()})
		return strings.TrimSuffix(string(out), ".\n"), err
	})
}

func FuzzPlace(f *testing.F) {
	f.Add("a = \"@\" <<E\n@\nE\n$(@) '''@''' ${@} [\"\\\"@\"]", `"`)
	f.Fuzz(func(t *testing.T, text, value string) {
		for _, syntax := range []Syntax{TOML, Terraform, TerraformString, Shell, Field, Other, Unknown} {
			if _, err := fill(syntax, text, value); err != nil && !errors.As(err, new(*UnsafeError)) {
				t.Fatal(err)
			}
		}
	})
}
