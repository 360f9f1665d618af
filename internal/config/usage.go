package config

import (
	"fmt"
	"strings"
)

// A UsageError is a command line that does not parse, or flags that do not fit together.
type UsageError struct{ Message, Hint string }

func (e *UsageError) Error() string { return e.Message }

// UsageErrorf returns a UsageError without a hint.
func UsageErrorf(format string, args ...any) *UsageError {
	return &UsageError{Message: fmt.Sprintf(format, args...)}
}

// Pairs reads the values of a flag that takes KEY=VALUE.
func Pairs(flag string, values []string) (map[string]string, error) {
	pairs := map[string]string{}
	for _, text := range values {
		key, val, ok := strings.Cut(text, "=")
		if !ok {
			return nil, fmt.Errorf("--%s takes KEY=VALUE, and %q has no =", flag, text)
		}
		pairs[key] = val
	}
	return pairs, nil
}
