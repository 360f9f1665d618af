package lsp

import (
	"cmp"
	"context"
	"hash/maphash"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/lsp/source"
	"github.com/purser-dev/purser/internal/lsp/workspace"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/inventory"
)

const (
	// A hover waits for this many targets, and for the others until patience has passed since the request.
	awaitedTargets = 20
	patience       = 80 * time.Millisecond

	shownLines = 12
	shownBytes = 800
)

// A survey works out one subject in many targets. It goes on after the hover that began it, for the next one to show.
type survey struct {
	question
	targets       int
	stop          context.CancelFunc
	enough, ended chan struct{}

	mu     sync.Mutex
	seed   maphash.Seed
	groups map[uint64]*group
	done   int
}

type question struct {
	snapshot *workspace.Snapshot
	document *source.Document
	subject
}

// A group is the targets that have one value, or one reason to have none. It keeps only as much of it as is shown.
type group struct {
	text            string
	failed          bool
	tags            []session.Tag
	targets         []string
	set, overridden []diag.Pos // once for each target
}

// surveys keeps the latest survey.
type surveys struct {
	mu     sync.Mutex
	latest *survey
}

// start returns the survey that answers the question, which runs until ctx ends or another question comes.
func (all *surveys) start(ctx context.Context, q question, targets []string, refs refReader) *survey {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.latest != nil && all.latest.question == q && !all.latest.wasStopped() {
		return all.latest
	} else if all.latest != nil {
		all.latest.stop()
	}
	s := &survey{question: q, targets: len(targets), enough: make(chan struct{}), ended: make(chan struct{}), seed: maphash.MakeSeed(), groups: map[uint64]*group{}}
	ctx, s.stop = context.WithCancel(ctx)
	go func() {
		defer close(s.ended)
		defer s.stop()
		_ = workspace.Each(ctx, len(targets), func(i int) { // wasStopped tells
			if parameter, err := q.in(ctx, q.snapshot.Inventory, targets[i]); ctx.Err() == nil {
				s.add(targets[i], parameter, err, refs)
			}
			runtime.Gosched() // with every processor busy, the answer would wait for a time slice
		})
	}()
	all.latest = s
	return s
}

func (s *survey) wasStopped() bool {
	select {
	case <-s.ended:
		return s.done < s.targets
	default:
		return false
	}
}

func (s *survey) add(target string, parameter inventory.Parameter, err error, refs refReader) {
	var text string
	if err != nil {
		text = diag.All(err)[0].Message
	} else {
		style := codec.YAMLStyle{Width: 1 << 20} // a tag must stay on one line
		text = strings.TrimSuffix(strings.TrimSuffix(string(codec.AppendYAML(nil, style, parameter.Value)), "\n...\n"), "\n")
	}
	key := maphash.String(s.seed, text)
	s.mu.Lock()
	defer s.mu.Unlock()
	g := s.groups[key]
	if g == nil {
		g = &group{text: excerpt(refs.hide(text)), failed: err != nil, tags: refs.Tags(strings.Clone(text[:min(len(text), shownBytes)]))}
		s.groups[key] = g
	}
	g.targets = append(g.targets, target)
	for _, layer := range parameter.Layers {
		if layer.Pos.File != "" && isInForce(layer) {
			g.set = append(g.set, layer.Pos)
		} else if layer.Pos.File != "" {
			g.overridden = append(g.overridden, layer.Pos)
		}
	}
	if s.done++; s.done == awaitedTargets {
		close(s.enough)
	}
}

func excerpt(text string) string {
	lines := strings.SplitN(strings.ToValidUTF8(text[:min(len(text), shownBytes)], ""), "\n", shownLines+1)
	shown := strings.Join(lines[:min(len(lines), shownLines)], "\n")
	if len(shown) < len(text) {
		return shown + " …"
	}
	return shown
}

// result returns the groups so far, the largest first, and the number of targets that are in none yet.
func (s *survey) result(ctx context.Context, asked time.Time) (groups []group, pending int) {
	patient, cancel := context.WithDeadline(ctx, asked.Add(patience))
	defer cancel()
	for _, until := range []<-chan struct{}{s.enough, patient.Done()} {
		select {
		case <-until:
		case <-s.ended:
		case <-ctx.Done():
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, g := range s.groups {
		groups = append(groups, group{g.text, g.failed, g.tags, slices.Sorted(slices.Values(g.targets)), slices.Clone(g.set), slices.Clone(g.overridden)})
	}
	slices.SortFunc(groups, func(a, b group) int {
		return cmp.Or(len(b.targets)-len(a.targets), cmp.Compare(a.targets[0], b.targets[0]))
	})
	return groups, s.targets - s.done
}
