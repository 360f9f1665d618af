package diff

import (
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/internal/refs/envref"
	"github.com/purser-dev/purser/pkg/value"
)

// An exposure is what a value's place says of its secrecy.
type exposure struct {
	secret  bool   // it is, or lies in, the data of a Secret
	encoded bool   // in base64
	among   bool   // it lies in a mapping such as "secrets"
	name    string // its key, or the name of the variable whose value it is
}

// inside returns the exposure of a member of a mapping, as either side has that.
func (e exposure) inside(key string, mappings ...value.Value) exposure {
	e.among = e.among || e.name != "kapitan" && slices.Contains([]string{"secrets", "credentials", "passwords"}, key)
	e.name = key
	for _, mapping := range mappings {
		if (key == "data" || key == "stringData") && codec.IsSecret(mapping) {
			e.secret, e.encoded = true, key == "data"
		}
		if name := mapping.Get("name").Text(); key == "value" && name != "" {
			e.name = name
		}
	}
	return e
}

func (e exposure) hides(v value.Value) bool {
	switch v.Kind() {
	case value.Null, value.Bool, value.Map:
		return e.secret
	case value.Int, value.Float:
		return e.secret || namesSecret(e.name) && strings.Contains(strings.ToLower(e.name), "pass")
	}
	return e.secret || namesSecret(e.name) || e.among && !aboutSecret().MatchString(e.name)
}

// content returns a string, decoded if it is a Secret's.
func (e exposure) content(v value.Value) string {
	if e.encoded {
		if decoded, ok := codec.DecodeSecretEntry(v); ok {
			return decoded
		}
	}
	return v.Text()
}

var (
	// What is so named says where a secret is, or is a key of another kind.
	aboutSecret = once.Regexp(`(?i)^keys?$|topologykey$|^existing|pullsecrets?$|checksum|(name|ref|path|file|dir|url|type|ttl)s?$`)
	assignment  = once.Regexp(`([\w.-]+)\\?["']?\s*[:=]\s*`)
	secretKind  = once.Regexp(`(?s)kind\\?["']?\s*:\s*\\?["']?Secret\b`)
	secretData  = once.Regexp(`(data|stringData)\\?["']?\s*:`)
)

func namesSecret(name string) bool {
	return envref.NamesSecret(name) && !aboutSecret().MatchString(name)
}
