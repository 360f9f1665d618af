package helm

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/input/tool"
)

// declareReads says what decides helm's output for the chart at dir, and gives each file of values its argument.
func (c *chart) declareReads(dir string) {
	c.reads = []input.Read{{Kind: input.Below, Name: c.dir}, {Kind: input.Variable, Name: "HELM_*"}}
	varying := c.varyingFunctionBelow(dir)
	for i, s := range c.sheets {
		if s.path == "" {
			varying = cmp.Or(varying, varyingFunction(string(tool.QuotedYAML(s.tree))))
			continue
		}
		c.sheets[i].argument = s.path // what is not a file, such as a URL, is left to helm
		read := input.Read{Kind: input.Unknown, Name: "values that are in no file"}
		if data, err := c.host.ReadFile(s.path); err == nil {
			read = input.Read{Kind: input.Content, Name: c.host.Locate(s.path)}
			c.sheets[i].argument, varying = oneItem(read.Name), cmp.Or(varying, varyingFunctionIn("values.yaml", data))
		}
		c.reads = append(c.reads, read)
	}
	if varying != "" {
		c.reads = append(c.reads, input.Read{Kind: input.Volatile, Name: "a chart that calls " + varying})
	}
	if c.params.outward != "" {
		c.reads = append(c.reads, input.Read{Kind: input.Unknown, Name: "what helm reads for " + c.params.outward})
	}
}

// readsNothing reports whether a key of helm_params is known to leave helm with its chart and values.
func readsNothing(key string) bool {
	return slices.Contains([]string{
		"api_versions", "atomic", "create_namespace", "debug", "description", "devel", "disable_openapi_validation", "force", "hide_notes",
		"include_crds", "is_upgrade", "kube_version", "labels", "name_template", "namespace", "no_hooks", "release_name", "render_subchart_notes",
		"replace", "set_json", "set_literal", "skip_crds", "skip_schema_validation", "skip_tests", "timeout", "version", "wait", "wait_for_jobs",
	}, key)
}

func (c *chart) varyingFunctionBelow(dir string) (found string) {
	// Helm reports what is wrong with the chart.
	_ = files.Walk(c.host, dir, func(entry files.Entry) error {
		if found == "" && !entry.Info.IsDir() && mayBeTemplate(entry.Name) {
			data, _ := c.host.ReadFile(entry.Path)
			found = varyingFunctionIn(entry.Name, data)
		}
		return nil
	})
	return found
}

func mayBeTemplate(name string) bool {
	name = "/" + name
	return !strings.HasSuffix(name, "/NOTES.txt") && !strings.Contains(path.Base(name), ".md") &&
		!strings.Contains(name, "/.git/") && (!strings.Contains(name, "/crds/") || strings.Contains(name, "/templates/"))
}

var commentLine = regexp.MustCompile(`(?m)^[ \t]*#.*$`)

func varyingFunctionIn(name string, data []byte) string {
	switch {
	case strings.HasSuffix(name, ".tgz"):
		return varyingFunctionInArchive(data)
	case !bytes.Contains(data, []byte("{{")):
		return ""
	}
	found := varyingFunction(string(data))
	if found != "" && path.Base(name) == "values.yaml" {
		return varyingFunction(commentLine.ReplaceAllString(string(data), ""))
	}
	return found
}

func varyingFunctionInArchive(data []byte) (found string) {
	_ = eachInArchive(data, func(name string, content []byte) error { // helm reports what is wrong with it
		if found == "" && mayBeTemplate(name) {
			found = varyingFunctionIn(name, content)
		}
		return nil
	})
	return found
}

var (
	varyingWords = []string{"rand", "now", "ago", "uuidv4", "shuffle", "gen", "bcrypt", "htpasswd", "encryptAES"}
	varyingCall  = regexp.MustCompile(`(?:^|[\s(|=-])(rand(?:Alpha|AlphaNum|Ascii|Numeric|Bytes|Int)|now|ago|uuidv4|shuffle|bcrypt|htpasswd|encryptAES|` +
		`gen(?:PrivateKey|(?:CA|SelfSignedCert|SignedCert)(?:WithKey)?))\b`)
	notCode = regexp.MustCompile("(?s)\"(?:[^\"\\\\{]|\\\\.)*\"|`[^`{]*`|/\\*.*")
)

// varyingFunction returns a function that a template calls and that gives another result each time, or "".
func varyingFunction(template string) string {
	for {
		_, rest, found := strings.Cut(template, "{{")
		if !found {
			return ""
		}
		var action string
		action, template, _ = strings.Cut(rest, "}}")
		if !slices.ContainsFunc(varyingWords, func(word string) bool { return strings.Contains(action, word) }) {
			continue
		}
		if call := varyingCall.FindStringSubmatch(notCode.ReplaceAllString(action, "")); call != nil {
			return call[1]
		}
	}
}
