package helm

import (
	"slices"
	"strings"
	"text/template/parse"
)

// A substitute replaces a call in the chart of a trial. It gives what the call gives, unless its subject is a probe:
// then it gives what some other value could. trial.tpl has the templates that it includes.
type substitute struct {
	// CALL is the call, ALL its operands, and FIRST, SECOND and SUBJECT single ones.
	expression string
	subject    int // which operand may be a probe, from 1; 0 if that does not matter
}

// The shapes of text in which a probe counts. In a longer text, such as a whole file, a chart means the other parts.
const (
	whole   = `"whole"`
	atStart = `"start"`
	atEnd   = `"end"`
	atEdge  = `"edge"`
	inWord  = `"word"`
	// Any secret may hold a single character.
	forNeedle = `(ternary "word" "whole" (eq (len FIRST) 1))`
)

// either gives forWord or forDigits if the subject is that probe, and otherwise unchanged, as text.
func either(shape, unchanged, forWord, forDigits string) string {
	return `(include "purser.either" (list ` + strings.Join([]string{shape, "SUBJECT", unchanged, forWord, forDigits}, " ") + "))"
}

func isTrue(text string) string { return `(eq "true" ` + text + ")" }

// search finds what it looks for in one probe. The other has only digits.
func search(shape string) substitute {
	return substitute{isTrue(either(shape, "CALL", "true", "CALL")), 2}
}

// edit doubles the probe, which is a change and still a probe to the next function.
func edit(shape string, subject int) substitute {
	return substitute{either(shape, "CALL", "(print SUBJECT SUBJECT)", "(print SUBJECT SUBJECT)"), subject}
}

// stop fails, for a function whose result cannot be guessed. It passes if unless is not empty.
func stop(unless string, subject int) substitute {
	return substitute{`(required "" ` + either(whole, `"-"`, unless, unless) + ") CALL", subject}
}

func substituteFor(function string, operands []parse.Node) (substitute, bool) {
	if expression := steady(function); expression != "" {
		return substitute{expression: expression}, true
	}
	s := asking(function)
	if s.expression == "" {
		s = converting(function)
	}
	switch {
	case s.expression == "" || len(operands) < max(s.subject, 1) || !slices.ContainsFunc(operands, func(n parse.Node) bool { return !isConstant(n) }):
		return s, false
	case s.subject == 0:
		return s, true
	}
	return s, !isConstant(operands[s.subject-1]) && !laysOut(function, operands)
}

// laysOut reports whether a call only tidies the lines of what the chart prints.
func laysOut(function string, operands []parse.Node) bool {
	isLineBreak := func(n parse.Node) bool { return strings.HasPrefix(n.String(), `"\n`) }
	switch function {
	case "trim", "trimAll", "trimPrefix", "trimSuffix":
		return slices.Contains([]string{"include", "tpl", "toYaml", "indent", "nindent"}, lastCalled(operands[len(operands)-1]))
	case "contains", "hasSuffix":
		return isLineBreak(operands[0])
	case "replace":
		return isLineBreak(operands[0]) && isLineBreak(operands[1])
	}
	return false
}

// steady replaces the functions that vary, by ones that follow from their operands alone.
// What the chart makes up then differs in no trial, and what it makes from a secret does.
func steady(function string) string {
	const derived = "(b32enc (toString (list ALL)))"
	switch function {
	case "randAlpha", "randAlphaNum", "randAscii", "randNumeric":
		return `(repeat (int FIRST) "1")`
	case "randBytes":
		return `(b64enc (repeat (int FIRST) "1"))`
	case "randInt":
		return "(int FIRST)"
	case "now":
		return `(toDate "2006" "2030")`
	case "ago", "uuidv4", "shuffle", "bcrypt", "htpasswd", "encryptAES", "genPrivateKey":
		return derived
	case "genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey", "buildCustomCert":
		return `(dict "Cert" ` + derived + ` "Key" ` + derived + ")"
	case "keys":
		return "(sortAlpha CALL)"
	case "fail":
		return `""` // a check of the value changes no output
	}
	return ""
}

// asking has the functions that ask something about a value.
func asking(function string) substitute {
	switch function {
	case "eq", "ne", "lt", "le", "gt", "ge", "deepEqual":
		return substitute{expression: isTrue(`(include "purser.compare" (list CALL ALL))`)}
	case "has", "mustHas":
		return substitute{expression: "(or CALL " + isTrue(`(include "purser.compare" (concat (list false FIRST) (default (list) SECOND)))`) + ")"}
	case "contains":
		return search(forNeedle)
	case "hasPrefix":
		return search(atStart)
	case "hasSuffix":
		return search(atEnd)
	case "regexMatch", "mustRegexMatch":
		return substitute{isTrue(either(whole, "CALL", "true", "false")), 2}
	case "hasKey":
		return substitute{isTrue(either(whole, "CALL", "(not (empty FIRST))", "CALL")), 2}
	case "index", "get":
		return stop(`(ternary "" "-" (and (empty CALL) (not (empty FIRST))))`, 2)
	case "len":
		return substitute{"(int " + either(whole, "CALL", "7919", "7927") + ")", 1}
	}
	if strings.HasSuffix(function, ".Files.Get") || strings.HasSuffix(function, ".Files.Glob") {
		return stop(`""`, 1)
	}
	return substitute{}
}

// converting has the functions that leave both a tag and a probe as they are, or make the same of both.
func converting(function string) substitute {
	switch function {
	case "int", "int64", "float64":
		return substitute{"(" + function + " " + either(whole, "CALL", "7907", "7901") + ")", 1}
	case "atoi":
		return substitute{"(int " + either(whole, "CALL", "7907", "7901") + ")", 1}
	case "trim":
		return edit(atEdge, 1)
	case "trimAll":
		return edit(atEdge, 2)
	case "trimPrefix":
		return edit(atStart, 2)
	case "trimSuffix":
		return edit(atEnd, 2)
	case "replace":
		return edit(forNeedle, 3)
	case "html", "js", "nospace":
		return edit(inWord, 1)
	case "base", "dir", "ext", "clean", "b32dec":
		return edit(whole, 1)
	case "trunc", "abbrev", "wrap", "decryptAES", "regexFind", "mustRegexFind",
		"regexReplaceAll", "mustRegexReplaceAll", "regexReplaceAllLiteral", "mustRegexReplaceAllLiteral":
		return edit(whole, 2)
	case "substr", "wrapWith":
		return edit(whole, 3)
	case "split", "splitList":
		return substitute{"(" + function + " FIRST " + either(forNeedle, "SUBJECT", "(print SUBJECT FIRST SUBJECT)", "SUBJECT") + ")", 2}
	case "fromJson", "mustFromJson", "fromJsonArray", "fromYaml", "fromYamlArray", "fromToml":
		return stop(`""`, 1)
	case "toDate", "regexSplit", "mustRegexSplit", "regexFindAll", "mustRegexFindAll":
		return stop(`""`, 2)
	case "splitn":
		return stop(`""`, 3)
	}
	return substitute{}
}
