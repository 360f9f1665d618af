package refgen

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/suggest"
)

const (
	lower       = "abcdefghijklmnopqrstuvwxyz"
	upper       = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits      = "0123456789"
	punctuation = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"

	maxLength = 1 << 20
)

type pool struct {
	characters string
	length     int
}

func pools() map[string]pool {
	return map[string]pool{
		"str":           {upper + lower + digits + "_-", 43},
		"int":           {digits, 16},
		"loweralpha":    {lower, 8},
		"upperalpha":    {upper, 8},
		"loweralphanum": {lower + digits, 8},
		"upperalphanum": {upper + digits, 8},
		"special":       {upper + lower + digits + punctuation, 8},
	}
}

func random(_ *Chain, args []string) (step, error) {
	name := cmp.Or(argument(args, 0), "str")
	chosen, ok := pools()[name]
	if !ok {
		names := slices.Sorted(maps.Keys(pools()))
		hint := cmp.Or(suggest.Hint(name, names), "write random:POOL:LENGTH; the pools are "+strings.Join(names, ", "))
		return nil, failure(hint, "unknown pool %q for random", name)
	}
	length, err := number("length", argument(args, 1), chosen.length, 1, maxLength)
	if err != nil {
		return nil, err
	}
	if len(args) == 3 {
		if name != "special" {
			return nil, failure("write random:special:LENGTH:CHARS", "the pool %s takes no list of characters", name)
		}
		chosen.characters = upper + lower + digits + strings.Map(func(r rune) rune {
			if strings.ContainsRune(args[2], r) {
				return r
			}
			return -1
		}, punctuation)
	}
	return func(context.Context, Secret, map[string]Secret) (Secret, error) {
		return Secret{Text: draw(chosen.characters, length)}, nil
	}, nil
}

func randomFrom(pool string) func(*Chain, []string) (step, error) {
	return func(c *Chain, args []string) (step, error) { return random(c, append([]string{pool}, args...)) }
}

func number(what, text string, fallback, least, most int) (int, error) {
	if text == "" {
		return fallback, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("the %s must be a whole number from %d to %d, not %q", what, least, most, text)
	}
	return n, nil
}

// draw picks characters uniformly: a byte past the last whole multiple of their count is thrown away.
func draw(characters string, length int) string {
	limit := 256 - 256%len(characters)
	out, noise := make([]byte, 0, length), make([]byte, length)
	for len(out) < length {
		_, _ = rand.Read(noise) // it never fails
		for _, b := range noise {
			if int(b) < limit && len(out) < length {
				out = append(out, characters[int(b)%len(characters)])
			}
		}
	}
	return string(out)
}

func basicAuth(c *Chain, args []string) (step, error) {
	c.Fixed = argument(args, 1) != ""
	return func(context.Context, Secret, map[string]Secret) (Secret, error) {
		user := cmp.Or(argument(args, 0), draw(lower, 8))
		password := cmp.Or(argument(args, 1), draw(upper+lower+digits, 8))
		return Secret{Text: base64.StdEncoding.EncodeToString([]byte(user + ":" + password))}, nil
	}, nil
}

func digest(_ *Chain, args []string) (step, error) {
	return func(_ context.Context, input Secret, _ map[string]Secret) (Secret, error) {
		if input.Text == "" {
			return Secret{}, errors.New("the input of sha256 is empty")
		}
		sum := sha256.Sum256([]byte(argument(args, 0) + ":" + input.Text))
		return Secret{Text: hex.EncodeToString(sum[:])}, nil
	}, nil
}
