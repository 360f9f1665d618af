package place

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/internal/proc/proctest"
)

func TestTerraformReadsTheValue(t *testing.T) {
	forms := [][2]string{
		{`"@"`, "@"}, {`"${format("%s", "@")}!"`, "@!"}, {`keys({"@" = 1})[0]`, "@"}, {`"${1~} <@> ${~2}"`, "1<@>2"}, {`"${1~} @ ${~2}"`, "1@2"},
		{"<<E\n@\nE", "@\n"}, {"<<E\nk=@ ${1}\nE", "k=@ 1\n"}, {"<<E\n%{if true~}\n@\n%{~endif}\nE", "@\n"}, {"jsondecode(<<E\n{\"k\": \"@\"}\nE\n).k", "@"},
		{"<<-E\n  @\n  E", "@\n"}, {"<<-E\n  a\n  @\n  E", "a\n@\n"}, {"<<-E\n  k=@\n    z\n  E", "k=@\n  z\n"}, {"<<-E\n  ${1}\n    @\n  E", "1\n  @\n"},
		{"<<-E\n    @ ${1}\n  a\n  E", "  @ 1\na\n"},
	}
	pieces := slices.Concat(parts, []string{"${", "%{", "$${", "\r\n", "\n", "\ufeff", "\u2028"})
	r := rand.New(rand.NewPCG(7, 7))
	var native strings.Builder
	var inJSON, wantNative, wantJSON []string
	for range 200 {
		var value string
		for range 1 + r.IntN(5) {
			value += pieces[r.IntN(len(pieces))]
		}
		for _, form := range forms {
			if filled, err := fill(Terraform, form[0]+"\n,", value); err == nil {
				native.WriteString(filled)
				wantNative = append(wantNative, strings.ReplaceAll(form[1], "@", value))
			}
		}
		if filled, err := fill(TerraformString, "@", value); err == nil {
			inJSON, wantJSON = append(inJSON, filled), append(wantJSON, value)
		}
	}
	module, _ := json.Marshal(map[string]map[string][]string{"locals": {"b": inJSON}})
	got := console(t, map[string]string{"a.tf": "locals {\na = [" + native.String() + "]\n}\n", "b.tf.json": string(module)}, "concat(local.a, local.b)")
	want := slices.Concat(wantNative, wantJSON)
	if len(got) != len(want) || len(want) < 190*len(forms) {
		t.Fatalf("got %d of %d values", len(got), len(want))
	}
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("%q arrived as %q", want[i], got[i])
		}
	}
}

// console evaluates a list of strings in a module without providers.
func console(t *testing.T, files map[string]string, expression string) (list []string) {
	command := proc.Command{Program: proctest.Need(t, "tofu"), Args: []string{"console", "-no-color"}, Dir: t.TempDir()}
	command.Env, command.Stdin = []string{"CHECKPOINT_DISABLE=1", "HOME=" + command.Dir}, fmt.Appendf(nil, "base64encode(jsonencode(%s))", expression)
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(command.Dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	output, err := proc.Run(t.Context(), command)
	if err == nil {
		output, err = base64.StdEncoding.DecodeString(strings.Trim(string(output), "\"\n"))
	}
	if err == nil {
		err = json.Unmarshal(output, &list)
	}
	if err != nil {
		t.Fatalf("%+v", err)
	}
	return list
}
