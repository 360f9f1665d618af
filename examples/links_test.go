package examples

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	codeSpans = regexp.MustCompile("(?ms)^```.*?^```|`[^`\n]*`")
	links     = regexp.MustCompile(`\]\(([^)#]*)#?([^)]*)\)`)
	headings  = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInSlug = regexp.MustCompile(`[^\w -]`)
)

func anchors(page []byte) (all []string) {
	for _, heading := range headings.FindAllSubmatch(page, -1) {
		slug := notInSlug.ReplaceAllString(strings.ToLower(string(heading[1])), "")
		all = append(all, strings.ReplaceAll(slug, " ", "-"))
	}
	return all
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	for _, pattern := range []string{"../README.md", "../docs/*.md", "*/README.md"} {
		pages, _ := filepath.Glob(pattern)
		if len(pages) == 0 {
			t.Errorf("%s matches nothing", pattern)
		}
		for _, path := range pages {
			checkLinks(t, path)
		}
	}
}

func checkLinks(t *testing.T, path string) {
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, link := range links.FindAllStringSubmatch(codeSpans.ReplaceAllString(string(page), ""), -1) {
		file, anchor := link[1], link[2]
		if strings.Contains(file, "://") {
			continue
		}
		target := path
		if file != "" {
			target = filepath.Join(filepath.Dir(path), file)
		}
		if _, err := os.Stat(target); err != nil {
			t.Errorf("%s: %v", path, err)
		} else if content, _ := os.ReadFile(target); anchor != "" && !slices.Contains(anchors(content), anchor) {
			t.Errorf("%s: %s has no heading for #%s", path, target, anchor)
		}
	}
}
