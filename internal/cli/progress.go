package cli

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"github.com/purser-dev/purser/pkg/compile"
)

// A compile that ends sooner than this shows no progress line.
const progressDelay = 200 * time.Millisecond

// A progress keeps the progress line of one compile.
type progress struct {
	out     *reporter
	verbose bool

	mu        sync.Mutex
	text      string
	due, over bool
}

// start uses a timer, since a single slow target reports nothing until it ends.
func (p *progress) start() {
	time.AfterFunc(progressDelay, func() { p.update(func() { p.due = true }) })
}

func (p *progress) stop() {
	p.update(func() { p.over = true })
	p.out.write("")
}

func (p *progress) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if change(); p.due && !p.over {
		p.out.status(cmp.Or(p.text, "compiling"))
	}
}

func (p *progress) onTarget(step compile.Progress) {
	switch {
	case !p.verbose:
	case step.Reason == "":
		p.out.say("%s: skipped, nothing changed", step.Target)
	case step.StepsSkipped > 0:
		p.out.say("%s: ran in %s, because %s; %s skipped", step.Target, step.Took.Round(time.Millisecond), step.Reason, count(step.StepsSkipped, "step"))
	default:
		p.out.say("%s: ran in %s, because %s", step.Target, step.Took.Round(time.Millisecond), step.Reason)
	}
	p.update(func() { p.text = fmt.Sprintf("compiling %d/%d  %s", step.Done, step.Total, step.Target) })
}

func (p *progress) onDownload(source string, done, total int64) {
	const megabyte = 1e6
	amount := fmt.Sprintf("%.1f", float64(done)/megabyte)
	if total > 0 {
		amount += fmt.Sprintf("/%.1f", float64(total)/megabyte)
	}
	p.update(func() { p.text = fmt.Sprintf("fetching %s MB  %s", amount, source) })
}
