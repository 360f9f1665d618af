package helm

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/crypto/bcrypt"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// probe is a second stand-in for a value, on which a function is likely to give another result than on the first:
// it is base64, has both cases and signs that a URL escapes, and is longer than a Kubernetes name.
// Where the chart expects a number, it is one.
func (s *slot) probe() string {
	if s.typed {
		return s.digits()
	}
	return "Zq+/" + s.letters("BCDFGHJKbcdfghjk23456789", 64)
}

func (s *slot) digits() string { return s.letters("123456789", 9) }

// A difference is a field in which two renders differ by more than their stand-ins.
type difference struct {
	file, field string
	text        string // in the second render
	checksum    bool
}

// checkStandIns fails if the chart computes with a value that it did not get, other than for a checksum.
// It returns the files that have such a checksum.
func (c *chart) checkStandIns(ctx context.Context, actual rendering) (map[string]bool, error) {
	standIns := c.slotsWith((*slot).isStandIn)
	if len(standIns) == 0 || c.host.Settings().Mode == input.Preview {
		return nil, nil
	}
	found, err := c.differences(ctx, actual, standIns)
	if err != nil {
		c.host.Warn(diag.Warningf(diag.Pos{}, "the chart %s refuses other text in place of %s, so purser cannot see whether it computes with the tag", c.host.Display(c.dir), names(standIns)).
			WithHint("compare the output with that of compile --reveal"))
		return nil, ctx.Err()
	}
	following := map[string]bool{}
	for _, d := range found {
		if !d.checksum {
			return nil, c.refuse(ctx, actual, standIns, d)
		}
		following[d.file] = true
	}
	if fixed := c.slotsWith(func(s *slot) bool { return s.Hidden && !s.Changes }); len(fixed) > 0 && len(found) > 0 {
		if len(fixed) < len(standIns) {
			found, _ = c.differences(ctx, actual, fixed) // the chart has taken these probes before
		}
		for _, d := range found {
			c.host.Warn(diag.Warningf(diag.Pos{}, "%s in %s is a checksum of the tag %s, so it stays the same when that value changes", d.field, c.shown(d.file), names(fixed)).
				WithHint("compile with --reveal where you deploy, or restart the pods yourself"))
		}
	}
	return following, nil
}

func names(slots []*slot) string {
	all := make([]string, len(slots))
	for i, s := range slots {
		all[i] = s.Name
	}
	return strings.Join(all, " or ")
}

// refuse finds which value a field is computed from.
func (c *chart) refuse(ctx context.Context, actual rendering, suspects []*slot, d difference) error {
	for i := 0; i < len(suspects) && len(suspects) > 1; i++ {
		found, _ := c.differences(ctx, actual, suspects[i:i+1]) // without them, all suspects are named
		if slices.ContainsFunc(found, d.isAt) {
			suspects = suspects[i : i+1]
		}
	}
	start := fmt.Sprintf("the chart computes %s in %s from %s", d.field, c.shown(d.file), names(suspects))
	switch s := suspects[0]; {
	case !s.Hidden:
		return diag.Newf("%s, and cannot be given that value: it is not UTF-8, or breaks the YAML where the chart prints it", start).
			WithHint("let the chart put the value through quote or b64enc, or choose one without quotes, colons and line breaks")
	case s.Env:
		return diag.Newf("%s, which stays a tag, so refs --reveal could not fill it in", start).
			WithHint("let compile reveal it: drop --no-reveal-env or its pattern in secret-env, or use --reveal")
	}
	return diag.Newf("%s, which stays hidden, so refs --reveal could not fill it in", start).
		WithHint("compile with --reveal where you deploy, or store the computed text as a ref and give the chart that; most charts also take the name of an existing Secret")
}

func (d difference) isAt(other difference) bool {
	return d.file == other.file && d.field == other.field
}

// differences renders with probes in those slots. What the chart makes anew on every run does not count.
func (c *chart) differences(ctx context.Context, actual rendering, slots []*slot) ([]difference, error) {
	probed, err := c.run(ctx, except(slots, (*slot).probe), "")
	if err != nil {
		return nil, err
	}
	found, err := c.compare(actual, probed, slots)
	if err != nil || !slices.ContainsFunc(found, func(d difference) bool { return !d.checksum }) {
		return found, err
	}
	again, err := c.run(ctx, (*slot).given, "# again\n")
	if err != nil {
		return nil, err
	}
	noise, err := c.compare(actual, again, nil)
	return slices.DeleteFunc(found, func(d difference) bool { return slices.ContainsFunc(noise, d.isAt) && !hashesProbe(d.text, slots) }), err
}

var bcryptHash = regexp.MustCompile(`\$2[aby]\$(0[4-9]|1[0-2])\$[./A-Za-z0-9]{53}`)

// hashesProbe finds the work of htpasswd and bcrypt, whose salt hides it from a comparison.
func hashesProbe(text string, slots []*slot) bool {
	return slices.ContainsFunc(bcryptHash.FindAllString(text, -1), func(hash string) bool {
		return slices.ContainsFunc(slots, func(s *slot) bool { return bcrypt.CompareHashAndPassword([]byte(hash), []byte(s.probe())) == nil })
	})
}

// A comparison finds the differences of a render with probes.
type comparison struct {
	toGiven *strings.Replacer
	file    string
	found   []difference
}

func (c *chart) compare(actual, probed rendering, slots []*slot) ([]difference, error) {
	all := comparison{toGiven: replacer(slots, (*slot).probe, (*slot).given)}
	var seen []string
	for _, file := range slices.Concat(actual, probed) {
		first, _ := actual.text(file.Name)
		second, _ := probed.text(file.Name)
		if first == all.toGiven.Replace(second) || slices.Contains(seen, file.Name) {
			continue
		}
		all.file, seen = file.Name, append(seen, file.Name)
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
	checksum := hashed && (at.metadata || at.name == "name") || checksumName.MatchString(at.name) && (hashed || at.metadata)
	c.found = append(c.found, difference{file: c.file, field: at.path, text: b, checksum: checksum})
}
