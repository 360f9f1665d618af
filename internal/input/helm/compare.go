package helm

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/pkg/value"
)

// A difference is a field in which two renders differ by more than their stand-ins.
type difference struct {
	file, field   string
	first, second string
	checksum      bool
}

func (d difference) isAt(other difference) bool {
	return d.file == other.file && d.field == other.field
}

// A comparison finds the differences of a render with probes.
type comparison struct {
	toGiven *strings.Replacer
	file    string
	found   []difference
}

func (c *chart) compare(actual, probed rendering, slots []*slot, probe func(*slot) string) ([]difference, error) {
	all := comparison{toGiven: replacer(slots, probe, (*slot).given)}
	seen := map[string]bool{}
	for _, file := range slices.Concat(actual, probed) {
		if seen[file.Name] {
			continue
		}
		all.file, seen[file.Name] = file.Name, true
		first, _ := actual.text(file.Name)
		second, _ := probed.text(file.Name)
		if first == all.toGiven.Replace(second) {
			continue
		}
		both, err := c.parse(rendering{{Name: file.Name, Data: []byte(first)}, {Name: file.Name, Data: []byte(second)}})
		if err != nil {
			return nil, err
		}
		all.documents(both[0].documents, both[1].documents)
	}
	return all.found, nil
}

func (c *comparison) documents(first, second []value.Value) {
	if len(first) != len(second) {
		c.found = append(c.found, difference{file: c.file, field: "the objects"})
		return
	}
	for i := range first {
		at := field{}
		if len(first) > 1 {
			at.path = fmt.Sprintf("[%d]", i)
		}
		c.value(first[i], second[i], at)
	}
}

// A field is a place in a document.
type field struct {
	path, name string
	metadata   bool // it is a label or an annotation
	encoded    bool // it is a Secret's data, or an entry of that
}

func (c *comparison) value(first, second value.Value, at field) {
	switch {
	case first.Kind() < value.List && second.Kind() < value.List:
		c.scalar(first, second, at)
	case first.Kind() != second.Kind() || first.Len() != second.Len():
		c.found = append(c.found, difference{file: c.file, field: at.path})
	case first.Kind() == value.List:
		for i, item := range first.Items() {
			c.value(item, second.Items()[i], field{path: fmt.Sprintf("%s[%d]", at.path, i), name: at.name})
		}
	default:
		c.mapping(first, second, at)
	}
}

func (c *comparison) mapping(first, second value.Value, at field) {
	others := make(map[string]value.Value, second.Len())
	for _, e := range second.Entries() {
		others[c.toGiven.Replace(textOfScalar(e.Key))] = e.Value
	}
	for _, e := range first.Entries() {
		key := textOfScalar(e.Key)
		member := field{
			path: strings.TrimPrefix(at.path+"."+key, "."), name: key,
			metadata: at.name == "annotations" || at.name == "labels" || at.name == "matchLabels",
			encoded:  at.encoded || key == "data" && codec.IsSecret(first),
		}
		if key == "value" {
			member.name = first.Get("name").Text() // an environment variable
		}
		c.value(e.Value, others[key], member)
	}
}

var (
	checksumName = regexp.MustCompile(`(?i)checksum|config.?hash`)
	digest       = regexp.MustCompile(`[0-9a-f]{5,}`)
)

func (c *comparison) scalar(first, second value.Value, at field) {
	a, b := textOfScalar(first), textOfScalar(second)
	if decoded, ok := codec.DecodeSecretEntry(second); ok && at.encoded && c.toGiven.Replace(b) == b {
		if firstDecoded, ok := codec.DecodeSecretEntry(first); ok {
			a, b = firstDecoded, decoded
		}
	}
	asGiven := c.toGiven.Replace(b)
	if a == asGiven || withoutEscapes(a) == withoutEscapes(asGiven) {
		return
	}
	hashed := digest.ReplaceAllString(a, "") == digest.ReplaceAllString(asGiven, "")
	checksum := hashed && (at.metadata || at.name == "name" || at.name == "secretName") || checksumName.MatchString(at.name) && (hashed || at.metadata)
	c.found = append(c.found, difference{file: c.file, field: at.path, first: a, second: b, checksum: checksum})
}
