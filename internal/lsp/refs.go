package lsp

import (
	"fmt"
	"path"
	"strings"

	"github.com/purser-dev/purser/internal/refs/envref"
	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

// A refReader says what is known of refs without opening one: it calls no backend and reads no variable.
type refReader struct {
	Tags     func(text string) []session.Tag
	store    *session.Store
	registry *reftypes.Registry
}

func (v view) refs() refReader {
	store := session.NewStore(v.Project.Refs)
	return refReader{store.NewSession(value.Value{}, nil).Tags, store, v.Project.Refs.Registry}
}

// hide takes payloads and the arguments of generators out of the tags in text, since they may hold a value.
func (r refReader) hide(text string) string {
	var hidden strings.Builder
	end := 0
	for _, tag := range r.Tags(text) {
		hidden.WriteString(text[end:tag.Start] + tag.String())
		end = tag.End
	}
	return hidden.String() + text[end:]
}

func (r refReader) describe(tag session.Tag) string {
	return fmt.Sprintf("%s is a ref of type %s. %s", code(tag.String()), code(tag.Type), r.status(tag))
}

func (r refReader) status(tag session.Tag) string {
	t, known := r.registry.Lookup(tag.Type)
	folder := r.store.Folder(t)
	_, err := folder.Resolve(tag.Path)
	exists, file := err == nil && folder.Has(tag.Path), code(folder.Display(tag.Path))
	switch {
	case tag.Path == "":
		return "It is embedded in the tag."
	case !known:
		return "No such type is built in, so it needs a plugin, which is not asked."
	case !hasFiles(t):
		return "It is kept in a store, which is not asked whether it exists."
	case tag.IsEnv() && exists:
		return fmt.Sprintf("It is given by %s, and its default exists: %s.", code(envref.Variable(tag.Path)), file)
	case tag.IsEnv():
		return fmt.Sprintf("It is given by %s, and has no stored default.", code(envref.Variable(tag.Path)))
	case exists:
		return "It exists: " + file + "."
	case tag.Functions() != "":
		return "It does not exist yet: a compile generates " + file + "."
	}
	return "It does not exist: there is no " + file + "."
}

func hasFiles(t reftypes.Type) bool { return t.Backend != nil || t.Source == refs.Mounted }

// paths returns those of the refs that a type may read, in the folder of what is typed.
func (r refReader) paths(typeName, typed string) []string {
	t, known := r.registry.Lookup(typeName)
	if !known || !hasFiles(t) {
		return nil
	}
	paths, _ := r.store.Folder(t).Paths(path.Dir(typed)) // those that can be listed will do
	return paths
}
