package codec

import (
	"encoding/base64"
	"strings"

	"github.com/purser-dev/purser/pkg/value"
)

// IsObject reports whether v is a Kubernetes object.
func IsObject(v value.Value) bool { return !v.Get("apiVersion").IsNull() && !v.Get("kind").IsNull() }

// IsSecret reports whether v is a Kubernetes Secret, and not only a reference to one.
func IsSecret(v value.Value) bool {
	return v.Get("kind").Text() == "Secret" && (!v.Get("data").IsNull() || !v.Get("stringData").IsNull())
}

// DecodeSecretEntry returns the content of a value of a Secret's data, and whether that is base64.
func DecodeSecretEntry(v value.Value) (string, bool) {
	// A folded scalar leaves spaces where the lines were broken.
	decoded, err := base64.StdEncoding.DecodeString(strings.ReplaceAll(v.Text(), " ", ""))
	if err != nil || v.Kind() != value.String {
		return "", false
	}
	return string(decoded), true
}
