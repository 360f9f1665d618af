package helm

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// yieldTo reports whether the chart only refused a tag in place of its value, and changes the next render so that
// it does not. A preview has no values to give.
func (c *chart) yieldTo(err error) bool {
	d, failed := errors.AsType[*diag.Diagnostic](err)
	if !failed {
		return false
	}
	if strings.Contains(strings.ToLower(d.Detail), "invalid semantic version") {
		others := c.slotsWith(func(s *slot) bool { return s.Hidden && !version.MatchString(s.marker) })
		for _, s := range others {
			s.held, s.marker = true, "99.0."+s.letters("123456789", 9)
		}
		return len(others) > 0
	}
	if c.reach != nowhere || !c.refusesOnlyTags(d.Detail) {
		return false
	}
	c.useCopy(noSchemas)
	return c.reach != nowhere
}

// Helm writes "- at '/a/b': …" from 3.18.5 on, and "- a.b: …" before.
var schemaFault = regexp.MustCompile(`(?m)^( *)- (?:at '(.*?)'|(\S+)): `)

// refusesOnlyTags reports whether each fault that the chart's schema finds is in a string with a hidden tag.
func (c *chart) refusesOnlyTags(message string) bool {
	_, message, _ = strings.Cut(message, "specifications of the schema")
	var tagged []string
	for _, s := range c.sheets {
		tagged = c.appendTagged(tagged, "", s.tree)
	}
	faults := schemaFault.FindAllStringSubmatch(message, -1)
	for i, fault := range faults {
		hasReasons := i+1 < len(faults) && len(faults[i+1][1]) > len(fault[1])
		path := "." + strings.TrimPrefix(strings.ReplaceAll(fault[2]+fault[3], "/", "."), ".")
		// A subchart's paths start at its own values.
		if !hasReasons && !slices.ContainsFunc(tagged, func(at string) bool { return strings.HasSuffix(at, path) }) {
			return false
		}
	}
	return len(faults) > 0
}

func (c *chart) appendTagged(paths []string, path string, v value.Value) []string {
	for _, ref := range c.tags[v.Text()] {
		if ref.Hidden {
			return append(paths, path)
		}
	}
	for i, item := range v.Items() {
		paths = c.appendTagged(paths, path+"."+strconv.Itoa(i), item)
	}
	for _, e := range v.Entries() {
		paths = c.appendTagged(paths, path+"."+textOfScalar(e.Key), e.Value)
	}
	return paths
}
