package kustomize

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/input/tool"
	"github.com/purser-dev/purser/pkg/value"
)

// rehash gives each generated ConfigMap and Secret the name that it would have with its revealed values
// in place of their tags, also where other objects name it. That is what makes their pods restart.
func rehash(ctx context.Context, host input.Host, objects []object) error {
	for _, generated := range slices.Clone(objects) {
		name := generated.content.Get("metadata").Get("name").Text()
		stem, hashed := strings.CutSuffix(name, "-"+hashOf(generated.content))
		if !hashed {
			continue
		}
		revealed, sources, err := reveal(ctx, host, generated.content)
		if err != nil {
			return err
		}
		if renamed := stem + "-" + hashOf(revealed); renamed != name {
			for i := range objects {
				objects[i].rename(name, renamed, sources)
			}
		}
	}
	return nil
}

func (o *object) rename(from, to string, sources []input.Source) {
	found := false
	renamed, _ := tool.MapStrings(o.content, func(v value.Value) (value.Value, error) { // the new name is no key yet
		if !strings.Contains(v.Text(), from) {
			return v, nil
		}
		found = true
		return value.NewString(strings.ReplaceAll(v.Text(), from, to)), nil
	})
	if found {
		o.content, o.sources = renamed, append(o.sources, sources...)
	}
}

// reveal returns a ConfigMap or Secret as kustomize would have made it from the values.
func reveal(ctx context.Context, host input.Host, content value.Value) (_ value.Value, sources []input.Source, err error) {
	data := content.Get("data")
	for _, e := range data.Entries() {
		text, encoded := e.Value.Text(), codec.IsSecret(content)
		if encoded {
			text, _ = codec.DecodeSecretEntry(e.Value)
		}
		refs, err := host.Resolve(ctx, value.NewString(text), input.AnyRef)
		if err != nil {
			return content, nil, err
		}
		text = tool.Fill(text, refs, func(written string, ref input.Ref) string {
			sources = append(sources, input.Source{Tag: written})
			return ref.Text
		})
		if encoded {
			text = wrappedBase64(text)
		}
		if len(refs) > 0 {
			data = data.With(e.Key.Text(), value.NewString(text))
		}
	}
	return content.With("data", data), sources, nil
}

func wrappedBase64(text string) string {
	const lineLength = 70
	encoded := base64.StdEncoding.EncodeToString([]byte(text))
	if len(encoded) < lineLength {
		return encoded
	}
	var lines strings.Builder
	for line := range slices.Chunk([]byte(encoded), lineLength) {
		lines.WriteString(string(line) + "\n")
	}
	return lines.String()
}

var noVowels = strings.NewReplacer("0", "g", "1", "h", "3", "k", "a", "m", "e", "t")

// hashOf returns the suffix that kustomize gives to the name of a generated object, or "".
func hashOf(content value.Value) string {
	kind, extra := content.Get("kind").Text(), "binaryData"
	hashed := map[string]any{"kind": kind, "name": "", "data": ""}
	if kind == "Secret" {
		hashed["type"], extra = content.Get("type").Text(), "stringData"
	} else if kind != "ConfigMap" {
		return ""
	}
	for _, field := range []string{"data", extra} {
		if entries := content.Get(field).Entries(); entries != nil {
			texts := make(map[string]string, len(entries))
			for _, e := range entries {
				texts[e.Key.Text()] = e.Value.Text()
			}
			hashed[field] = texts
		}
	}
	encoded, _ := json.Marshal(hashed) // strings always encode
	sum := sha256.Sum256(encoded)
	return noVowels.Replace(hex.EncodeToString(sum[:5]))
}
