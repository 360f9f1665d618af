package builtin_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
	"github.com/purser-dev/purser/internal/refs/backend/builtin"
	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/value"
)

// BenchmarkReveal200VaultRefs reveals from a real Vault that is 20 ms away, and reports
// the time as a share of that for one ref after another.
func BenchmarkReveal200VaultRefs(b *testing.B) {
	vars := servers.Vault(b).Intercept(b, func(http.ResponseWriter, *http.Request) bool {
		time.Sleep(20 * time.Millisecond)
		return false
	})
	dir := b.TempDir()
	newStore := func() *session.Store {
		registry := reftypes.New()
		if err := builtin.Register(registry, vars.Env()); err != nil {
			b.Fatal(err)
		}
		return session.NewStore(session.Options{Registry: registry, Dir: dir, Reveal: session.RevealAll})
	}
	var text strings.Builder
	for i, store := 0, newStore(); i < 200; i++ {
		draft := bt.Draft(b, "auth: userpass")
		draft.Path, draft.Location = fmt.Sprint("bench/", i), []string{"", "", "key"}
		if err := store.Write(b.Context(), "vaultkv", draft); err != nil {
			b.Fatal(err)
		}
		text.WriteString("?{vaultkv:" + draft.Path + "}")
	}
	reveal := func(prefetch bool) {
		s := newStore().NewSession(value.Value{}, nil)
		tags := s.Tags(text.String())
		if prefetch {
			s.Prefetch(b.Context(), tags)
		}
		for _, tag := range tags {
			if got, err := s.Compile(b.Context(), tag); got.Text != bt.Marker {
				b.Fatalf("revealed %q; %v", got.Text, err)
			}
		}
	}
	start := time.Now()
	reveal(false)
	serial := time.Since(start)
	for b.Loop() {
		reveal(true)
	}
	b.ReportMetric(serial.Seconds(), "serial-s")
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/serial.Seconds(), "of-serial")
}
