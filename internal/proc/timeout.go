package proc

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/purser-dev/purser/pkg/diag"
)

// A Timeout is a time limit that an environment variable can change.
type Timeout struct {
	Variable string // holds whole seconds
	Default  time.Duration
}

// Get returns the limit.
func (t Timeout) Get() (time.Duration, error) {
	text := os.Getenv(t.Variable)
	if text == "" {
		return t.Default, nil
	}
	seconds, err := strconv.ParseInt(text, 10, 32)
	if err != nil || seconds <= 0 {
		return 0, diag.Newf("%s is %q, which is not a number of seconds", t.Variable, text).
			WithHint("use a whole number above zero, such as 120")
	}
	return time.Duration(seconds) * time.Second, nil
}

// Hint says how to raise the limit.
func (t Timeout) Hint() string {
	return fmt.Sprintf("to wait longer, set %s to a number of seconds", t.Variable)
}

// Apply returns command with the limit.
func (t Timeout) Apply(command Command) (Command, error) {
	var err error
	command.Timeout, err = t.Get()
	command.TimeoutHint = t.Hint()
	return command, err
}

// Ended reports whether ctx is cancelled or past its deadline. It reads the clock, because
// a library's own timer for the same deadline may fire before that of ctx.
func Ended(ctx context.Context) bool {
	deadline, limited := ctx.Deadline()
	return ctx.Err() != nil || limited && !time.Now().Before(deadline)
}
