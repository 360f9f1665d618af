package external

import "strings"

const shellSyntax = " \t\r\n|&;<>()$`\\\"'*?[]#~={}!"

// shellWord returns text as one word for sh, with quotes only if it needs them.
func shellWord(text string) string {
	if text != "" && !strings.ContainsAny(text, shellSyntax) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// withOutputDir puts dir in place of each mark in a command line, escaped for the quotes that the mark stands in.
// The author of a step cannot know whether that path has a space in it.
func withOutputDir(line, dir string) string {
	var result strings.Builder
	var quote byte
	for {
		before, after, found := strings.Cut(line, outputDirMark)
		result.WriteString(before)
		if !found {
			return result.String()
		}
		switch quote = openQuote(quote, before); quote {
		case '\'':
			result.WriteString(strings.ReplaceAll(dir, "'", `'\''`))
		case '"':
			result.WriteString(strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace(dir))
		default:
			result.WriteString(shellWord(dir))
		}
		line = after
	}
}

// openQuote returns the quote that is open after text, given the one before it. Zero is none.
func openQuote(quote byte, text string) byte {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quote != '\'':
			i++
		case c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		}
	}
	return quote
}
