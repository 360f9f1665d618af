package envref

import (
	"regexp"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/python/fnmatch"
)

var (
	// A word is lower case after at most one capital, or a run of capitals: APIKeyID is API, Key and ID.
	wordStart = regexp.MustCompile(`(\p{Ll})(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})`)
	// The long words also count at the end of another, as in dbpassword. The short ones do not: monkey, compass.
	secretWord = regexp.MustCompile(`(?i)(?:(?:^|\PL)(?:key|pass|pw|pwd|cred)|(?:api|access|private|secret)key|` +
		`password|passwd|passphrase|token|secret|credential)s?(?:\PL|$)`)
	secretValue = regexp.MustCompile(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY|[a-zA-Z0-9]://[^\s/?#@:]*:[^\s/@]+@`)
)

// NamesSecret reports whether a ref's path has a word such as password, token or key.
func NamesSecret(refPath string) bool {
	return secretWord.MatchString(wordStart.ReplaceAllString(refPath, "$1$3 $2$4"))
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
