package host

import (
	"crypto/sha256"
	"fmt"
	"sync"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/value"
)

// FactKind is a kind of thing, other than a file, that a target can depend on.
type FactKind uint8

// The values are stored in cache records.
const (
	FactTarget   FactKind = iota // another target's document
	FactNames                    // the names of all targets
	FactSelected                 // whether a target is selected
	FactTopics                   // all topics
	FactEnv                      // the process's variables for an env ref
)

// A Fact is one such thing.
type Fact struct {
	Kind FactKind
	Name string
}

func (f Fact) String() string {
	return [...]string{
		FactTarget:   "the inventory of " + f.Name,
		FactNames:    "the list of targets",
		FactSelected: "the selection",
		FactTopics:   "a topic",
		FactEnv:      "the variable of env:" + f.Name,
	}[f.Kind]
}

// Digest stands for what a fact is in this run.
func (w *World) Digest(fact Fact) files.Digest {
	digest, _ := w.facts.LoadOrStore(fact, sync.OnceValue(func() files.Digest { return w.digest(fact) }))
	return digest.(func() files.Digest)()
}

func (w *World) digest(fact Fact) files.Digest {
	switch fact.Kind {
	case FactTarget:
		if target, err := w.Target(fact.Name); err == nil {
			return DigestOf(target.Document)
		}
	case FactNames:
		if names, err := w.targetNames(); err == nil {
			return sha256.Sum256(fmt.Appendf(nil, "%q", names))
		}
	case FactSelected:
		return DigestOf(value.NewBool(w.Selected[fact.Name]))
	case FactTopics:
		if topics, err := w.allTopics(); err == nil {
			return DigestOf(topics)
		}
	case FactEnv:
		return w.Refs.EnvDigest(fact.Name)
	}
	return files.Digest{}
}
