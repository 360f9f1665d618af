package session

import "context"

// HideEnv makes messages hide the values of env refs that an earlier run put into files which this one uses.
func (s *Session) HideEnv(ctx context.Context, values []EnvValue) {
	for _, v := range values {
		for _, tag := range s.Tags("?{env:" + v.Path + "}") {
			_, _ = s.Compile(ctx, tag) // it gave a value before, and nothing has changed
		}
	}
}
