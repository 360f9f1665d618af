package examples

import (
	"regexp"
	"strings"
	"testing"
)

// TestHelpExamples runs the examples of each command's help in the project that init writes.
func TestHelpExamples(t *testing.T) {
	c := checkOut(t, "")
	const standIns = `git() { echo inventory/targets/prod.yml; }; dot() { cat; }; PASSWORD=example; `
	commands := regexp.MustCompile(`(?m)^  ([a-z]+)(?:, [a-z]+)?  `).FindAllStringSubmatch(c.run("purser --help"), -1)
	if len(commands) == 0 {
		t.Fatal("the help lists no commands")
	}
	for _, command := range commands {
		_, examples, _ := strings.Cut(c.run("purser "+command[1]+" --help"), "Examples:\n")
		for example := range strings.Lines(examples) {
			if strings.Contains(example, "completion fish") {
				continue // it is not bash
			}
			setUp := `cd "$(mktemp -d ./XXXXXX)"; { purser init && purser compile; } 2>/dev/null; `
			if strings.Contains(example, "purser diff") || strings.Contains(example, "--changed-since") {
				setUp += "git init -q; " + commit + "; git branch origin/main; "
				example = strings.TrimSpace(example) + " || test $? = 1 -a " + command[1] + " = diff" // they differ
			}
			output := c.run(setUp + standIns + example)
			// These two commands succeed when they find nothing.
			if strings.HasPrefix(output, "null\n") || output == "" && command[1] == "searchvar" {
				t.Errorf("%s finds nothing", strings.TrimSpace(example))
			}
		}
	}
}
