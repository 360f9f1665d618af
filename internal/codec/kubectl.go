package codec

import (
	"strconv"
	"strings"

	"github.com/purser-dev/purser/pkg/value"
)

// AsKubectlReads returns what a plain scalar with that text is to kubectl and Helm, which read with yaml.v2.
func AsKubectlReads(text string) value.Value {
	switch text {
	case "y", "Y":
		return value.NewBool(true)
	case "n", "N":
		return value.NewBool(false)
	}
	if kind := plainKind(text); kind <= value.Bool || kind == value.Float && strings.ContainsAny(text, "nN") {
		v, _ := parseScalar(kind, text) // a word, such as null, yes or .inf
		return v
	}
	if !startsLikeNumber(text) || !isLooseNumber(text) {
		return value.NewString(text)
	}
	number := text
	if text[0] != '.' {
		number = strings.ReplaceAll(text, "_", "")
	}
	if small, err := strconv.ParseInt(number, 0, 64); err == nil {
		return value.NewInt(small)
	}
	if _, err := strconv.ParseUint(number, 0, 64); err == nil {
		large, _ := parseInt(number)
		return large
	}
	if bits, binary := strings.CutPrefix(number, "0b"); binary { // with a sign after the prefix
		if small, err := strconv.ParseInt(bits, 2, 64); err == nil {
			return value.NewInt(small)
		}
	}
	if f, err := strconv.ParseFloat(number, 64); err == nil {
		return value.NewFloat(f)
	}
	return value.NewString(text)
}

// forKubectl returns a plain scalar as a value that is written with the meaning that it has to kubectl.
// That is Kapitan's value wherever the two agree. Elsewhere it is the text, which its style keeps bare.
func forKubectl(text string) value.Value {
	kind := plainKind(text)
	v, valid := parseScalar(kind, text)
	if kind == value.Int || kind == value.Float {
		theirs := AsKubectlReads(text)
		valid = valid && isNumeric(theirs) && (kind == value.Float || theirs.Float() == v.Float())
	}
	if !valid || kind == value.Timestamp {
		return value.NewString(text)
	}
	return v
}
