package worktree

import "strings"

// Pattern returns the line of a .gitignore that matches one path from its folder.
func Pattern(path string) string {
	return "/" + escaper.Replace(path) + "\n"
}

// PathOf returns the path in a line that Pattern wrote.
func PathOf(line string) (path string, ok bool) {
	pattern, ok := strings.CutPrefix(strings.TrimRight(line, "\r\n"), "/")
	return unescaper.Replace(pattern), ok
}

var (
	escaper   = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?", "\r", "?")
	unescaper = strings.NewReplacer(`\\`, `\`, `\`, "")
)
