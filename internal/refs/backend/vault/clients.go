package vault

import (
	"context"
	"sync"
	"time"

	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/internal/refs/backend"
)

// A run does not wait longer than this for its tokens to be revoked.
const logOutTimeout = 3 * time.Second

// clients are the logins of one run.
type clients struct {
	byConnection once.Map[connection, *client]
	inUse        sync.RWMutex // read-locked by each operation, so that a concurrent run does not revoke its token

	mu       sync.Mutex
	loggedIn []*client // those that own their token
}

func (s *clients) connected(ctx context.Context, env backend.Env, target connection) (*client, error) {
	return s.byConnection.Get(ctx, target, func() (*client, error) {
		c, err := connect(ctx, env, target)
		if err == nil && c.ownsToken {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.loggedIn = append(s.loggedIn, c)
		}
		return c, err
	})
}

// Forget makes the next run log in and read again, and revokes the tokens that were issued to the last.
// One that cannot be revoked is left to expire.
func (s *clients) Forget() {
	s.mu.Lock()
	spent := s.loggedIn
	s.loggedIn = nil
	s.mu.Unlock()
	if s.byConnection.Forget(); spent == nil {
		return
	}
	s.inUse.Lock()
	defer s.inUse.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), logOutTimeout)
	defer cancel()
	for _, c := range spent {
		_ = c.put(ctx, "auth/token/revoke-self", struct{}{}, nil)
	}
}
