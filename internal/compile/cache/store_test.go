package cache

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func open(t testing.TB, dir, published string) *Store {
	t.Helper()
	s, err := Open(dir, "project", published)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func ownKey(t testing.TB) {
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, t.TempDir())
	}
}

func TestStoreThatIsUnusedForAMonthGoes(t *testing.T) {
	ownKey(t)
	dir := t.TempDir()
	old, recent := open(t, dir, t.TempDir()), open(t, dir, t.TempDir())
	for s, age := range map[*Store]time.Duration{old: unusedFor + time.Hour, recent: unusedFor - time.Hour} {
		s.Save("a", &Record{})
		owner := filepath.Join(s.dir, ownerFile)
		if write(owner, []byte(s.published)) != nil || os.Chtimes(owner, time.Time{}, time.Now().Add(-age)) != nil {
			t.Fatal("cannot age the store")
		}
	}
	open(t, dir, t.TempDir()).Prune(nil, false)
	if old.Load("a") != nil || recent.Load("a") == nil {
		t.Errorf("the old store has %v, and the recent one %v", old.Load("a"), recent.Load("a"))
	}
}

func BenchmarkPrune(b *testing.B) {
	ownKey(b)
	for _, size := range []int{2_000, 20_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			s, names := open(b, b.TempDir(), b.TempDir()), make([]string, size)
			for b.Loop() {
				b.StopTimer()
				for i := range names {
					names[i] = fmt.Sprint(i)
					s.Save(names[i], &Record{})
				}
				b.StartTimer()
				s.Prune(names[:size/10], false)
			}
		})
	}
}
