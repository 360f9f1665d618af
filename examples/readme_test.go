package examples

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// followPage runs each `sh` block of a page in one shell, and expects each `yaml` block in what that prints.
// Blocks marked `bash` build and test purser itself, which .ci/run does.
func (c checkout) followPage(path string) {
	page, err := os.ReadFile(path)
	c.must(err)
	blocks := func(language string) (all []string) {
		for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllStringSubmatch(string(page), -1) {
			all = append(all, match[1])
		}
		return all
	}
	commands := blocks("sh")
	if len(commands) == 0 {
		c.t.Fatalf("%s has no commands", path)
	}
	output := c.run(strings.Join(commands, ""))
	for _, shown := range blocks("yaml") {
		if !strings.Contains(output, shown) {
			c.t.Errorf("%s shows\n%s\nand its commands print\n%s", path, shown, output)
		}
	}
}

func TestReadme(t *testing.T) { checkOut(t, "").followPage("../README.md") }

func TestGettingStarted(t *testing.T) { checkOut(t, "").followPage("../docs/getting-started.md") }

func TestShopReadme(t *testing.T) { checkOut(t, "shop").followPage("shop/README.md") }

func TestOmegaConfReadme(t *testing.T) { checkOut(t, "omegaconf").followPage("omegaconf/README.md") }

func TestReadmeShowsARealDiff(t *testing.T) {
	c := checkOut(t, "shop")
	c.run("purser compile --no-reveal-env; git init -q; " + commit + "; sed -i 's/port: 8080/port: 9000/' inventory/classes/shop.yml")
	c.run("sed -i 's/zones: 3/zones: 5/' inventory/targets/prod.yml; purser refs --rotate prod/db_password")
	printed := c.run("purser diff 2>/dev/null || test $? = 1")
	page, err := os.ReadFile("../README.md")
	if c.must(err); !strings.Contains(string(page), "```diff\n"+printed+"```") {
		t.Errorf("the README does not show\n%s", printed)
	}
}
