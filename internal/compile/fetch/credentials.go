package fetch

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/proc/once"
)

// Shorter secrets are hidden only where they stand in a URL; elsewhere they would match ordinary words.
const shortestLooseSecret = 4

// splitURL separates the parts of a URL that can hold credentials: the user, who may be a token, and the query.
// It does not use url.Parse, because a URL that is malformed, often by its password, must be hidden too.
func splitURL(source string) (public, user, query string) {
	scheme, rest, isURL := strings.Cut(source, "://")
	if !isURL {
		return source, "", ""
	}
	end := len(rest)
	if _, err := url.Parse(source); err == nil {
		end = strings.IndexAny(rest+"/", "/?#")
	}
	if at := strings.LastIndex(rest[:end], "@"); at >= 0 {
		user, rest = rest[:at], rest[at+1:]
	}
	rest, query, _ = strings.Cut(rest, "?")
	if scheme == "ssh" && user != "" && !strings.Contains(user, ":") {
		return scheme + "://" + user + "@" + rest, "", query // an account name, usually "git"
	}
	return scheme + "://" + rest, user, query
}

// withoutLogin keeps the query.
func withoutLogin(source string) string {
	public, _, query := splitURL(source)
	return strings.TrimSuffix(public+"?"+query, "?")
}

// A login is the user and password in a URL, decoded.
type login struct {
	origin         string // SCHEME://HOST
	user, password string
}

func loginOf(source string) (l login, ok bool) {
	public, written, _ := splitURL(source)
	scheme, rest, _ := strings.Cut(public, "://")
	host, _, _ := strings.Cut(rest, "/")
	user, password, _ := strings.Cut(written, ":")
	decode := func(text string) string {
		decoded, _ := url.PathUnescape(text)
		return cmp.Or(decoded, text)
	}
	return login{scheme + "://" + host, decode(user), decode(password)}, written != ""
}

var credentialParameter = once.Regexp(`(?i)^(x-amz-|x-goog-|(sig|se|st|sp|sv|sr|spr|expires)=|[^=]*(token|key|secret|passw|signature|auth|credential))`)

// An object store's key is a file's name.
var fileParameter = once.Regexp(`(?i)^(object_?)?key=.*\.\w+$`)

func isCredential(parameter string) bool {
	return credentialParameter().MatchString(parameter) && !fileParameter().MatchString(parameter)
}

// digestOfQuery tells versions apart that differ in a URL's query. A new token is no new version.
func digestOfQuery(query string) string {
	rest := strings.Join(slices.DeleteFunc(strings.Split(query, "&"), isCredential), "&")
	if rest == "" {
		return ""
	}
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(rest)))
}

// hideCredentials removes those of source from a message, in which another program may have repeated them.
func hideCredentials(text, source string) string {
	_, user, query := splitURL(source)
	if user != "" {
		text = strings.ReplaceAll(text, user+"@", "")
	}
	if query != "" {
		text = strings.ReplaceAll(text, "?"+query, "")
	}
	secrets := append(strings.SplitN(user, ":", 2), strings.Split(query, "&")...)
	for _, secret := range secrets {
		decoded, _ := url.PathUnescape(secret)
		for _, spelling := range []string{secret, decoded, url.User(decoded).String()} {
			if len(spelling) >= shortestLooseSecret {
				text = strings.ReplaceAll(text, spelling, "***")
			}
		}
	}
	return text
}
