// Package refgen runs the generator functions of a tag, such as random:str:20|sha256.
//
// An argument may be a password, so an error repeats only those that cannot be.
package refgen

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
)

// A Secret is what passes from one function to the next.
type Secret struct {
	Text   string
	Base64 bool // Text is the base64 of the real value
}

// Same reports whether two secrets have one value. A backend may undo the base64 of either.
func (s Secret) Same(other Secret) bool {
	encodes := func(a, b Secret) bool { return a.Base64 && a.Text == base64.StdEncoding.EncodeToString([]byte(b.Text)) }
	return s.Text == other.Text || encodes(s, other) || encodes(other, s)
}

// SourcePath returns the ref that a source names, without its sub-variable.
func SourcePath(source string) string {
	source, _, _ = strings.Cut(source, "@")
	return path.Clean(source)
}

// A Chain is a tag's functions, checked and ready to run.
type Chain struct {
	Sources  []string // the paths that reveal: reads, in order
	Warnings []*diag.Diagnostic
	Origin   string // the source that alone decides the result, if one does
	Copies   bool   // the result is Origin's value, perhaps in base64
	Fixed    bool   // the tag alone decides the result

	steps  []step
	encode bool
}

type step func(ctx context.Context, input Secret, sources map[string]Secret) (Secret, error)

type function struct {
	usage       string // its colons count the arguments
	needsInput  bool
	secretArgs  bool
	replacement string // if the name is deprecated
	build       func(c *Chain, args []string) (step, error)
}

func functions() map[string]function {
	return map[string]function{
		"random":        {usage: "random[:POOL[:LENGTH[:CHARS]]]", build: random},
		"randomstr":     {usage: "randomstr[:LENGTH]", replacement: "random:str", build: randomFrom("str")},
		"loweralphanum": {usage: "loweralphanum[:LENGTH]", replacement: "random:loweralphanum", build: randomFrom("loweralphanum")},
		"basicauth":     {usage: "basicauth[:USER[:PASSWORD]]", secretArgs: true, build: basicAuth},
		"rsa":           {usage: "rsa[:BITS]", build: rsaKey},
		"ed25519":       {usage: "ed25519", build: ed25519Key},
		"reveal":        {usage: "reveal:PATH", build: reveal},
		"publickey":     {usage: "publickey", needsInput: true, build: publicKey},
		"rsapublic":     {usage: "rsapublic", needsInput: true, build: publicKey},
		"sha256":        {usage: "sha256[:SALT]", needsInput: true, secretArgs: true, build: digest},
		"base64":        {usage: "base64"},
	}
}

// Parse reads what follows || in a tag.
func Parse(text string) (*Chain, error) {
	chain, known := &Chain{}, functions()
	afterSecret := false
	for call := range strings.SplitSeq(text, "|") {
		fields := strings.Split(call, ":")
		f, ok := known[fields[0]]
		if !ok {
			return nil, unknown(fields[0], afterSecret, slices.Sorted(maps.Keys(known)))
		}
		if err := chain.add(fields[0], f, fields[1:]); err != nil {
			return nil, err
		}
		afterSecret = afterSecret || f.secretArgs && len(fields) > 1
	}
	if len(chain.steps) == 0 {
		return nil, failure("put a function before it, as in ||random:str|base64", "base64 has nothing to encode")
	}
	return chain, nil
}

// Sources returns the paths that the reveal functions in text read, if text is valid.
func Sources(text string) []string {
	if !strings.Contains(text, "reveal:") {
		return nil
	}
	chain, err := Parse(text)
	if err != nil {
		return nil
	}
	return chain.Sources
}

func (c *Chain) add(name string, f function, args []string) error {
	switch {
	case len(args) > strings.Count(f.usage, ":"):
		return failure("write "+f.usage+`; an argument cannot hold ":"`, "too many arguments for %s", name)
	case f.needsInput && len(c.steps) == 0:
		return failure("put a function before it, as in ||reveal:PATH|"+name, "%s has no input", name)
	case f.build == nil:
		c.encode = true
		return nil
	case f.replacement != "":
		c.Warnings = append(c.Warnings, diag.Warningf(diag.Pos{}, "the generator function %s is deprecated", name).WithHint("write "+f.replacement))
	}
	if c.Copies = false; !f.needsInput {
		c.Origin, c.Fixed = "", false
	}
	next, err := f.build(c, args)
	c.steps = append(c.steps, next)
	return err
}

func unknown(name string, afterSecret bool, names []string) error {
	list := "the functions are " + strings.Join(names, ", ")
	if afterSecret {
		return failure(`an argument cannot hold "|"; `+list, "unknown generator function after a password or salt")
	}
	if hint := suggest.Hint(name, names); hint != "" {
		list = hint
	}
	return failure(list, "unknown generator function %q", name)
}

func failure(hint, format string, args ...any) error {
	return &diag.Diagnostic{Message: fmt.Sprintf(format, args...), Hint: hint}
}

// Run returns a new secret. sources holds the value of each path in c.Sources.
func (c *Chain) Run(ctx context.Context, sources map[string]Secret) (Secret, error) {
	var secret Secret
	for _, next := range c.steps {
		var err error
		if secret, err = next(ctx, secret, sources); err != nil {
			return Secret{}, err
		}
	}
	if c.encode {
		return Secret{Text: base64.StdEncoding.EncodeToString([]byte(secret.Text)), Base64: true}, nil
	}
	return Secret{Text: secret.Text}, nil
}

func reveal(c *Chain, args []string) (step, error) {
	source := argument(args, 0)
	if source == "" {
		return nil, errors.New("reveal needs the path of another ref, as in reveal:keys/private")
	}
	c.Sources, c.Origin, c.Copies = append(c.Sources, source), source, true
	return func(_ context.Context, _ Secret, sources map[string]Secret) (Secret, error) {
		return sources[source], nil
	}, nil
}

func argument(args []string, i int) string {
	if i < len(args) {
		return args[i]
	}
	return ""
}
