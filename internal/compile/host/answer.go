package host

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/compile/cache"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/value"
)

// answer stands for what a question's subject is in this run. It is zero if that cannot be had.
func (c *Compilation) answer(ctx context.Context, job Job, q cache.Question) files.Digest {
	if !q.IsOwn() {
		return c.answers.Value(q, func() files.Digest { return c.findAnswer(ctx, q) })
	}
	if q == (cache.Question{Kind: cache.Document}) {
		return job.Digest
	}
	target, err := job.Load()
	if err != nil {
		return files.Digest{}
	}
	return answerIn(target.Document, q)
}

func (c *Compilation) findAnswer(ctx context.Context, q cache.Question) files.Digest {
	hash := sha256.New()
	switch q.Kind {
	case cache.Document, cache.Positions:
		target, err := c.Target(ctx, q.Name)
		if err != nil {
			return files.Digest{}
		}
		return answerIn(target.Document, q)
	case cache.Documents, cache.Names, cache.Selected:
		fmt.Fprint(hash, q.Kind == cache.Names && c.hasTarget(q.Name))
		for _, name := range c.namesFor(q) {
			fmt.Fprintf(hash, "%q %t", name, q.Kind == cache.Selected && c.Selected(name))
			if q.Kind == cache.Documents {
				fmt.Fprintf(hash, "%x", c.answer(ctx, Job{}, cache.Question{Kind: cache.Document, Name: name}))
			}
		}
	case cache.Topics:
		topics, err := c.allTopics(ctx)
		if err != nil {
			return files.Digest{}
		}
		return DigestOf(topics)
	case cache.EnvRef:
		return c.Refs.EnvDigest(q.Name)
	case cache.Variable:
		fmt.Fprintf(hash, "%q", variables(q.Name))
	case cache.Program:
		c.identify(ctx, hash, q)
	case cache.Installed:
		for _, path := range q.Parts() {
			fmt.Fprint(hash, c.stamp(path))
		}
	}
	return files.Digest(hash.Sum(nil))
}

func (c *Compilation) namesFor(q cache.Question) []string {
	if q.Name != "" {
		return []string{q.Name}
	}
	names, _ := c.targetNames() // without an inventory no step runs
	return names
}

func answerIn(document value.Value, q cache.Question) files.Digest {
	if q.Kind == cache.Positions {
		return digestWithPositions(document)
	}
	return DigestOf(document)
}

// variables returns NAME=VALUE for the variables that a name, which may end in *, stands for.
func variables(name string) []string {
	prefix, many := strings.CutSuffix(name, "*")
	if !many {
		if text, set := os.LookupEnv(name); set {
			return []string{name + "=" + text}
		}
		return nil
	}
	all := slices.DeleteFunc(os.Environ(), func(variable string) bool { return !strings.HasPrefix(variable, prefix) })
	slices.Sort(all)
	return all
}

func variableValues(name string) []string {
	values := variables(name)
	for i := range values {
		_, values[i], _ = strings.Cut(values[i], "=")
	}
	return values
}

// stamp is zero for a file that is missing.
func (c *Compilation) stamp(path string) files.Stamp {
	return c.stamps.Value(path, func() files.Stamp {
		info, err := os.Stat(path)
		if err != nil {
			return files.Stamp{}
		}
		return files.StampOf(info)
	})
}
