package session

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/pkg/diag"
)

const (
	maxNearTags = 20
	pathRule    = "a path is letters, digits and _ - . = /"
)

// NearTags returns a warning for each place in text that was probably meant as a tag and is not one.
func (s *Session) NearTags(text string) []*diag.Diagnostic {
	var warnings []*diag.Diagnostic
	for tag, fits := range candidates(text, s.store.options.Registry) {
		if fits {
			continue
		}
		near, ok := nearTag(text[tag.Start:], s.store.options.Registry)
		if !ok {
			continue
		}
		warning := diag.Warningf(diag.Pos{}, "%s is not a ref tag and stays as text: %s", withoutPayload(near.start), near.reason).WithHint(near.hint)
		if slices.ContainsFunc(warnings, func(w *diag.Diagnostic) bool { return w.Message == warning.Message }) {
			continue
		}
		for holder := range mayHoldTags(s.parameters) {
			if holder.Pos().File != "" && strings.Contains(holder.Text(), near.found) {
				placeAt(warning, holder)
				break
			}
		}
		warning.Private = warning.Private || mayHoldSecret(text[tag.Start:])
		if warnings = append(warnings, warning); len(warnings) == maxNearTags {
			break
		}
	}
	return warnings
}

type nearMiss struct {
	found        string // up to and with the character that does not fit
	start        string // the part that is safe to show
	reason, hint string
}

// nearTag says why text, which starts with ?{ or ?<, is not a tag, if it resembles one.
func nearTag(text string, registry *reftypes.Registry) (nearMiss, bool) {
	typeStart := skip(text, 2, func(r rune) bool { return r == ' ' })
	typeEnd := skip(text, typeStart, isWordRune)
	typ, braces := text[typeStart:typeEnd], text[1] == '{'
	_, registered := registry.Lookup(typ)
	if !strings.HasPrefix(text[typeEnd:], ":") {
		// (?<env>…) is a named group in a regular expression.
		near := nearMiss{text[:typeEnd], text[:typeEnd] + "}", "it has no path", "write ?{" + typ + ":PATH}"}
		return near, braces && registered && strings.HasPrefix(text[typeEnd:], "}")
	}
	end := skip(text, typeEnd+1, isPathRune)
	next, size := utf8.DecodeRuneInString(text[end:])
	name, _, _ := strings.Cut(text[typeEnd+1:end], ":")
	near := nearMiss{found: text[:end+size], start: text[:typeEnd+1] + name + "..."}
	closer := string(closerOf(text[1]))
	// A plugin's type is not known here, and a slip in the functions is plain enough without.
	anyType := typ != "" && (braces || registered)
	switch {
	case typeStart > 2:
		near.reason, near.hint = "a tag cannot hold a space", "remove the spaces"
	case strings.HasPrefix(text[end:], "||") && name != "":
		near.reason = "its generator functions do not end properly"
		near.hint = "write ||NAME:ARGUMENT|NAME" + closer + "; an argument has no space or |, and its brackets come in pairs"
		return near, anyType
	case next == '|' && name != "":
		near.reason, near.hint = "it has one | before its generator functions", "write || there"
		return near, anyType
	case end == typeEnd+1 && strings.ContainsRune(closer+"|", next):
		near.reason, near.hint = "its path is empty", pathRule
	case size == 0 || strings.ContainsRune("\r\n\"'", next):
		near.reason, near.hint = "it is not closed", "end it with "+closer
	default:
		near.reason, near.hint = fmt.Sprintf("a path cannot hold %q", next), pathRule
	}
	return near, registered
}
