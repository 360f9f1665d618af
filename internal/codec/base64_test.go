package codec

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestBase64IsFoundHoweverItIsWrapped(t *testing.T) {
	layouts := map[string]string{
		"k: |\n    %s\n  next: x":  "\n    ",
		"k: %s\r\nkind: Secret":    "\r\n  ",
		"k: %s\nnext=QUJDREVGR0g=": " ",
		`{"k": "%s\n"}`:            `\n`,
		`k: "%s"`:                  "\\n\\\n  ",
		"A=%s":                     "\n",
	}
	for layout, lineBreak := range layouts {
		for _, width := range []int{16, 64, 70, 76} {
			for size := 6; size < 200; size++ {
				content := strings.Repeat("?{a:b}~>", 25)[:size]
				var lines []string
				for line := range slices.Chunk([]byte(base64.StdEncoding.EncodeToString([]byte(content))), width) {
					lines = append(lines, string(line))
				}
				text := fmt.Sprintf(layout, strings.Join(lines, lineBreak))
				if !slices.ContainsFunc(slices.Collect(Base64Words(text)), func(s string) bool { return strings.HasPrefix(s, content) }) {
					t.Fatalf("not found in %q", text)
				}
			}
		}
	}
}
