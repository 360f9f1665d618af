package envref

import (
	"regexp"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/python/fnmatch"
)

var (
	// A word ends before a capital, and starts at the last of several: myAPIKey is my, API and Key.
	wordEnd   = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	wordStart = regexp.MustCompile(`(\p{Lu})(\p{Lu}\p{Ll}{2})`)
	// The long words also count at the end of another, as in dbpassword. The short ones do not: monkey, compass.
	secretWord = regexp.MustCompile(`(?i)(?:(?:^|\PL)(?:key|pass|pw|pwd|cred)|(?:api|access|private|secret)key|` +
		`password|passwd|passphrase|token|secret|credential)s?(?:\PL|$)`)
	// A password may hold a slash that nobody escaped. Digits before a slash are a port.
	secretValue = regexp.MustCompile(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY|\w://[^\s/?#@:]*:(?:[^\s/@]+|\d*[^\s/@\d][^\s@]*)@|\w://\S*[?&;](?i:password)=`)
)

// NamesSecret reports whether a ref's path has a word such as password, token or key.
func NamesSecret(refPath string) bool {
	return secretWord.MatchString(wordStart.ReplaceAllString(wordEnd.ReplaceAllString(refPath, "$1 $2"), "$1 $2"))
}

// LooksSecret reports whether a value holds a PEM private key, or a URL with a password.
func LooksSecret(value string) bool {
	return (strings.Contains(value, "PRIVATE KEY") || strings.Contains(value, "://")) && secretValue.MatchString(value)
}

// Patterns are shell patterns for the paths of env refs. A * also matches slashes.
type Patterns []string

// Match reports whether one of the patterns fits the whole path.
func (p Patterns) Match(refPath string) bool {
	return slices.ContainsFunc(p, func(pattern string) bool { return fnmatch.Match(pattern, refPath) })
}
