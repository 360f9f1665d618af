package reclass

import (
	"regexp"
	"strings"

	"github.com/purser-dev/purser/internal/inventory/folder"
	"github.com/purser-dev/purser/internal/python/fnmatch"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A classMapping is one line of class_mappings.
type classMapping struct {
	written value.Value
	glob    string
	regexp  *regexp.Regexp
	classes []string // with a regexp, templates for its Expand
}

func (c *config) addMapping(written value.Value) error {
	isRegexp := strings.HasPrefix(written.Text(), "/")
	words, ok := splitWords(written.Text(), isRegexp)
	if !ok || len(words) == 0 {
		return diag.Errorf(written.Pos(), "this class mapping is empty or has an unclosed quote or slash").
			WithHint("write 'GLOB class...' or '/REGEXP/ class...'")
	}
	mapping := classMapping{written: written, glob: words[0], classes: words[1:]}
	if isRegexp {
		var err error
		if mapping.regexp, err = compileRegexp(words[0], written); err != nil {
			return err
		}
		group := regexp.MustCompile(`\\(?:(\d\d?)|g<(\w+)>)`)
		for i, class := range mapping.classes {
			mapping.classes[i] = group.ReplaceAllString(strings.ReplaceAll(class, "$", "$$"), "$${$1$2}")
		}
	}
	c.mappings = append(c.mappings, mapping)
	return nil
}

// splitWords splits as a shell does. If slashes is set, they act as double quotes.
func splitWords(line string, slashes bool) (words []string, ok bool) {
	var word []byte
	var quote byte
	started := false
	for i := 0; i < len(line); i++ {
		switch b := line[i]; {
		case b == '\\' && i+1 < len(line) && (quote == 0 || quote != '\'' && (line[i+1] == quote || line[i+1] == b)):
			i++
			word, started = append(word, line[i]), true
		case quote != 0 && b == quote:
			quote = 0
		case quote == 0 && (b == '\'' || b == '"' || b == '/' && slashes):
			quote, started = b, true
		case quote != 0 || !strings.ContainsRune(" \t\r\n", rune(b)):
			word, started = append(word, b), true
		case started:
			words, word, started = append(words, string(word)), nil, false
		}
	}
	if started {
		words = append(words, string(word))
	}
	return words, quote == 0
}

// mappedClasses returns the class names that class_mappings gives a target.
func (c *config) mappedClasses(target *folder.Source) []value.Value {
	subject := target.Name
	if c.mappingsUsePaths {
		subject = target.Stem()
	}
	var names []value.Value
	for _, m := range c.mappings {
		var match []int
		if m.regexp != nil {
			match = m.regexp.FindStringSubmatchIndex(subject)
		}
		if match == nil && (m.regexp != nil || !fnmatch.Match(m.glob, subject)) {
			continue
		}
		for _, class := range m.classes {
			if match != nil {
				class = string(m.regexp.ExpandString(nil, class, subject, match))
			}
			names = append(names, value.NewString(class).WithPosOf(m.written))
		}
	}
	return names
}
