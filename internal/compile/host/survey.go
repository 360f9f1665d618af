package host

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/compile/cache"
	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/refs/session"
)

// Findings are what a survey learns of a target, beside its reads.
type Findings struct {
	Questions []cache.Question
	// Tags are those that it compiles, and those that stay in its files for refs --reveal.
	Tags []session.Tag
	// Asked are the tags whose values code or a program asked for. What it makes of them need not show a tag.
	Asked []session.Tag
	// Unsure is why it may read more, if it may.
	Unsure string
	// Spared is set if a program with declared reads did not run. Its tags are then those in what it would read.
	Spared bool
	// Blind is set if code went on to look at what that program would have written.
	Blind bool

	unwritten []string // the output folders of programs that did not run
}

func (f *Findings) unsure(why string) { f.Unsure = cmp.Or(f.Unsure, why) }

// notRun stands in for a program in a survey.
func (h *host) notRun(p input.Program) error {
	h.outcome.Spared = true
	h.outcome.unwritten = append(h.outcome.unwritten, filepath.Join(h.staging.Dir, h.step.dir.name))
	if stage.Within(h.step.dir.name, projectFolder) {
		h.outcome.Blind = true
	}
	for _, file := range p.Given {
		h.findTags(file.Data)
	}
	for _, text := range slices.Concat(p.Args, p.Env) {
		h.findTags([]byte(text))
	}
	for read := range h.step.direct.Reads() {
		if read.Op == files.OpContent {
			h.findTagsIn(read.Path)
		}
	}
	return input.ErrNotRun
}

// noteLook notices code that looks at output which a program would have written, since it could go on to read anything.
func (h *host) noteLook(path string) {
	if len(h.outcome.unwritten) > 0 && h.step.has(input.RunsCode) &&
		slices.ContainsFunc(h.outcome.unwritten, files.Read{Path: filepath.Clean(path)}.Covers) {
		h.outcome.Blind = true
	}
}

// surveyOutput finds the tags in the running step's files, however they got there.
func (h *host) surveyOutput() {
	if !h.shared.Mode.Observes() || h.shared.IgnoresOutputTags {
		return
	}
	for _, name := range h.step.written {
		if h.staging.Has(name) {
			h.findTagsIn(filepath.Join(h.staging.Dir, name))
		}
	}
}

// RefsOf returns the reads that refs --reveal would make for the tags in published files.
func (c *Compilation) RefsOf(ctx context.Context, published []stage.File) (map[files.Read]files.Digest, error) {
	outcome := c.lend(ctx, func(h *host) error {
		for _, file := range published {
			h.findTagsIn(filepath.Join(c.Published, file.Name))
		}
		return nil
	})
	return outcome.Reads, outcome.Err
}

func (h *host) findTagsIn(path string) { h.dependOnTags(TextsIn(path)) }

func (h *host) findTags(data []byte) { h.dependOnTags(textsOf(data)) }

func (h *host) dependOnTags(texts []string) {
	for _, text := range texts {
		for _, tag := range h.step.session.Tags(text) {
			h.step.session.Depend(h.ctx, tag)
		}
	}
}

// TextsIn returns the texts of a file that may hold tags. It passes over a large file, which refs --reveal would not be given.
func TextsIn(path string) []string {
	const largest = 64 << 20
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return nil
	}
	data, _ := os.ReadFile(path) // a file that cannot be read has no tags
	return textsOf(data)
}

// textsOf also looks inside base64.
func textsOf(data []byte) []string {
	texts := []string{string(data)}
	for decoded := range codec.Base64Words(texts[0]) {
		if strings.Contains(decoded, "?{") || strings.Contains(decoded, "?<") {
			texts = append(texts, decoded)
		}
	}
	return texts
}
