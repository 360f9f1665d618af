package fetch

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/purser-dev/purser/internal/compile/fetch/lockfile"
	"github.com/purser-dev/purser/internal/files/dirlock"
)

// The cache holds the files of each item, under a digest of its pin and what that resolved to.
// They are used only if they are just those that the lock lists, so a fault in the cache only costs a download.

const unusedFor = 60 * 24 * time.Hour

func (f *Fetcher) downloads() string { return filepath.Join(f.CacheDir, "downloads") }

func (f *Fetcher) cached(e lockfile.Entry) string {
	e.OutputPath = ""
	return filepath.Join(f.downloads(), fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%#v %s", e.Pin, e.Resolved))))
}

// fromCache gives a locked item its payload, if the cache has it.
func (f *Fetcher) fromCache(it *item) (found bool) {
	if f.CacheDir == "" || f.NoCache || it.locked == nil || len(it.previous) == 0 && holdsOtherChart(it, it.locked) {
		return false
	}
	path := f.cached(*it.locked)
	p, err := folderPayload(path, it, selection{}, f.limits)
	if it.locked.Files["."] != "" {
		p.close()
		p, err = filePayload(path)
	}
	if err != nil {
		return false
	}
	if digests, err := p.digests(); err != nil || !maps.Equal(digests, it.locked.Files) {
		p.close()
		_ = os.RemoveAll(path)
		return false
	}
	it.payload, it.got = p, *it.locked
	return true
}

// toCache stores the items that were downloaded, and drops what has long been unused.
func (f *Fetcher) toCache(ctx context.Context, items []*item) {
	if f.CacheDir == "" || f.NoCache || os.MkdirAll(f.downloads(), 0o700) != nil {
		return
	}
	unlock, err := dirlock.Lock(ctx, f.downloads())
	if err != nil {
		return
	}
	defer unlock()
	now := time.Now()
	for _, it := range items {
		if path := f.cached(it.got); it.got.Files != nil && os.Chtimes(path, now, now) != nil {
			_, _ = installation{payload: it.payload}.apply(path)
		}
	}
	entries, _ := os.ReadDir(f.downloads())
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && now.Sub(info.ModTime()) > unusedFor {
			_ = os.RemoveAll(filepath.Join(f.downloads(), entry.Name()))
		}
	}
}
