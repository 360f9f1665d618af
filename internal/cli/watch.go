package cli

import (
	"context"
	"errors"
	"time"

	"github.com/purser-dev/purser/internal/config"
	"github.com/purser-dev/purser/pkg/diag"
)

const pollInterval = 250 * time.Millisecond

// watch compiles after each change, until .kapitan changes. Polling also works on network file systems, which send no events.
func watch(ctx context.Context, in *invocation, c *config.Compile) error {
	project, err := in.openProject()
	if err != nil {
		return err
	}
	watched := project.Watch()
	for {
		err := compileOnce(ctx, in, watched, c)
		if ctx.Err() != nil {
			return errReported
		}
		if err != nil && !errors.Is(err, errReported) {
			in.report(diag.All(err)...)
		}
		in.say("watching for changes; press Ctrl-C to stop")
		err = waitForChange(ctx, in.reporter, func() (string, bool) {
			if in.settings.Changed() {
				return config.FileName, true
			}
			return watched.Changed()
		})
		if !errors.Is(err, errAgain) || in.settings.Changed() {
			return err
		}
	}
}

// waitForChange returns errAgain once changed names a file.
func waitForChange(ctx context.Context, out *reporter, changed func() (string, bool)) error {
	for {
		select {
		case <-ctx.Done():
			return errReported
		case <-time.After(pollInterval):
		}
		if file, ok := changed(); ok {
			out.say("\n%s changed", file)
			return errAgain
		}
	}
}

// outliveSettings keeps a watch alive while .kapitan is broken.
func outliveSettings(ctx context.Context, out *reporter, s config.File, err error) error {
	out.report(diag.All(err)...)
	return waitForChange(ctx, out, func() (string, bool) { return config.FileName, s.Changed() })
}
