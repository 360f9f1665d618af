package helm

import (
	"cmp"
	"errors"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// params is what helm_params asks for.
type params struct {
	name       string // of the release; may be empty
	outputFile string // if set, it gets every document
	flags      []string
	outward    string // a key that may make helm read more than the chart and its values
}

func parseParams(given, kubeVersion value.Value, warn func(*diag.Diagnostic)) (params, error) {
	flags := value.NewMap(value.Field("include_crds", value.NewBool(true)), value.Field("skip_tests", value.NewBool(true)))
	if kubeVersion.Text() != "" {
		flags = flags.With("kube_version", kubeVersion)
	}
	var p params
	var oldName string
	var problems []error
	for _, entry := range given.Entries() {
		key, v := pyfmt.Str(entry.Key), entry.Value
		if err := check(entry); err != nil {
			problems = append(problems, err)
			continue
		}
		if v.Kind() != value.Bool && codec.LosesSpelling(v) {
			warn(diag.Warningf(v.Pos(), "helm gets %s for %s, not %s", pyfmt.Str(v), key, v.Spelling()).WithHint("put the value in quotes"))
		}
		switch {
		case key == "name":
			p.name = textOf(v)
		case key == "output_file":
			p.outputFile = textOf(v)
		case key == "release_name" && v.Kind() != value.Bool:
			oldName = textOf(v)
			warn(diag.Warningf(entry.Key.Pos(), "release_name is the old spelling of name").WithHint("write name instead"))
		default:
			if v.IsNull() {
				warn(diag.Warningf(entry.Key.Pos(), "%s is null, so helm gets the text None", key).WithHint("to leave a flag out, set it to false"))
			}
			if !readsNothing(key) && textOf(v) != "" {
				p.outward = key
			}
			flags = flags.With(key, v)
		}
	}
	p.name = cmp.Or(p.name, oldName)
	for _, entry := range flags.Entries() {
		p.flags = appendFlag(p.flags, "--"+strings.ReplaceAll(entry.Key.Text(), "_", "-"), entry.Value)
	}
	return p, errors.Join(problems...)
}

// textOf returns the text of a scalar; null and false stand for none.
func textOf(v value.Value) string {
	if v.IsNull() || v.Kind() == value.Bool && !v.Bool() {
		return ""
	}
	return pyfmt.Str(v)
}

func appendFlag(args []string, flag string, v value.Value) []string {
	switch v.Kind() {
	case value.Bool:
		if v.Bool() {
			args = append(args, flag)
		}
		return args
	case value.List:
		for _, item := range v.Items() {
			args = appendFlag(args, flag, item)
		}
		return args
	}
	text := pyfmt.Str(v)
	if strings.HasPrefix(text, "-") {
		// After a flag that takes no value, a separate word would be a flag of its own.
		return append(args, flag+"="+text)
	}
	return append(args, flag, text)
}

func check(entry value.Entry) error {
	key := pyfmt.Str(entry.Key)
	if hint := refusal(key); hint != "" {
		return diag.Errorf(entry.Key.Pos(), "helm_params cannot have the key %q", key).WithHint(hint)
	}
	kind := entry.Value.Kind()
	if kind == value.Map || kind == value.List && (key == "name" || key == "release_name" || key == "output_file") {
		return diag.Errorf(entry.Key.Pos(), "%s in helm_params cannot be a %s", key, kind).
			WithHint("helm_params holds helm's flags; the chart's values go in helm_values")
	}
	return nil
}

// refusal says what to do instead of using key, or nothing if the key is allowed.
func refusal(key string) string {
	switch underscored := strings.ReplaceAll(strings.TrimLeft(key, "-"), "-", "_"); {
	case underscored == "set" || underscored == "set_file" || underscored == "set_string":
		return "put the chart's values in helm_values"
	case underscored == "values":
		return "list the files in helm_values_files"
	case underscored == "generate_name":
		return "leave out name, and helm generates one"
	case underscored == "output_dir":
		return "the step's output_path says where the files go"
	case underscored == "show_only":
		return "delete the files that you do not want with a remove step"
	case underscored == "dry_run" || underscored == "help":
		return "remove it: the step always runs helm template"
	case len(underscored) < 2 || strings.Contains(key, "="):
		return "use the flag's long name as the key, such as namespace for -n"
	case underscored != key:
		return "write " + underscored
	}
	return ""
}
