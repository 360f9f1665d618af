package rewrite

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// Tree prepares the value of one file, a document or a list of them, for writing. It replaces the tags in
// values and in the base64 of Secrets, and the env tags in keys. Under safe quoting it also makes
// strings of what stands in Kubernetes' string-only fields. What does not change is not copied.
func (r *Rewriter) Tree(ctx context.Context, file string, v value.Value, scope Scope) (value.Value, error) {
	t := treeRewrite{Rewriter: r, file: file, root: v, scope: scope}
	t.walker.terraform = isTerraformJSON(file)
	t.walker.scalar = func(v value.Value, at role) (value.Value, error) { return t.scalar(ctx, v, at) }
	t.walker.key = func(key value.Value) (value.Value, error) {
		key, _, err := r.envScalar(ctx, &t.walker, key)
		return key, err
	}
	result, err := t.walker.walk(v, rootRole(v))
	if err != nil {
		return v, inFile(file, r.explainKeys(err))
	}
	t.report()
	return result, nil
}

type treeRewrite struct {
	*Rewriter
	walker     walker
	file       string
	root       value.Value
	scope      Scope
	prefetched bool
	findings   []finding
}

func (t *treeRewrite) scalar(ctx context.Context, v value.Value, at role) (value.Value, error) {
	var err error
	if mayHoldTag(&v) {
		v, err = t.replaceTags(ctx, v, at)
	} else if decoded := secretContent(v, at); decoded != "" && strings.Contains(decoded, "?") {
		t.prefetch(ctx)
		encoded, changed, err := t.inBase64(ctx, &t.walker, decoded, t.scope)
		if changed {
			v = withText(v, encoded)
		}
		return v, err
	}
	if at.takesOnlyStrings() && t.Quoting == codec.Safe {
		v = t.asString(v)
	}
	return v, err
}

func (t *treeRewrite) replaceTags(ctx context.Context, v value.Value, at role) (value.Value, error) {
	text := v.Text()
	if !strings.Contains(text, "?{") && !strings.Contains(text, "?<") && !strings.Contains(text, `?\u`) {
		return v, nil // a URL, usually
	}
	t.warnOfNearTags(text, cmp.Or(v.Pos(), diag.Pos{File: t.file}))
	if !t.prefetched && t.Session.RevealsAll() && slices.ContainsFunc(t.Session.Tags(text), t.needsBackend) {
		t.prefetch(ctx)
	}
	holes, err := t.holes(ctx, text, t.scope, site{v.Pos(), t.walker.inSecret()})
	if err != nil || len(holes) == 0 {
		return v, err
	}
	if err := checkUTF8(holes); err != nil {
		return v, err
	}
	if at == secretEntry {
		at = outside // the value is base64 itself
	}
	text, err = t.fillString(ctx, &t.walker, at, text, ranges(holes))
	return withText(v, text), err
}

func (t *treeRewrite) needsBackend(tag session.Tag) bool {
	return !tag.IsEnv() && t.Session.Reveals(tag)
}

// prefetch costs a second walk, so it waits for the first tag that needs a backend.
func (t *treeRewrite) prefetch(ctx context.Context) {
	if !t.prefetched {
		t.prefetched = true
		t.Prefetch(ctx, t.root)
	}
}

// explainKeys turns an equalKeysError into a message that shows no value.
func (r *Rewriter) explainKeys(err error) error {
	keys, ok := errors.AsType[equalKeysError](err)
	if !ok {
		return err
	}
	// A key with no tag is the other's value, so only keys with tags are named.
	var named []string
	for _, key := range []value.Value{keys.first, keys.second} {
		if len(r.Session.Tags(key.Text())) > 0 {
			named = append(named, strconv.Quote(r.withTagNames(key.Text())))
		}
	}
	return diag.Errorf(keys.second.Pos(), "%v: %s", keys, strings.Join(append(named, "one beside it")[:2], " and ")).
		WithHint("give the refs different values, or remove one of the keys")
}

// withTagNames returns text with its tags in the form that messages use.
func (r *Rewriter) withTagNames(text string) string { return session.Named(text, r.Session.Tags(text)) }
