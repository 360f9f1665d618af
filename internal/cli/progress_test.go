package cli

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/purser-dev/purser/pkg/compile"
)

func TestOnlyACompileThatLastsShowsProgress(t *testing.T) {
	const erase = "\r\x1b[K"
	for took, want := range map[time.Duration]string{
		progressDelay / 2: "",
		progressDelay * 2: erase + "compiling" + erase + "compiling 1/1  web" + erase,
	} {
		synctest.Test(t, func(t *testing.T) {
			var screen strings.Builder
			p := &progress{out: &reporter{w: &screen, terminal: terminal{width: 80}}}
			p.start()
			time.Sleep(took)
			p.onTarget(compile.Progress{Target: "web", Done: 1, Total: 1})
			p.stop()
			time.Sleep(2 * progressDelay)
			if screen.String() != want {
				t.Errorf("a compile of %s shows %q, want %q", took, screen.String(), want)
			}
		})
	}
}
