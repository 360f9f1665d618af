package revision

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/proc"
)

// A form is how a stored file is written to a checkout. It follows the work tree's file, which may have other
// line ends than git would give it.
type form uint8

const (
	asStored form = iota
	withCRLF
	filtered // as git checks it out
)

var lf, crlf = []byte("\n"), []byte("\r\n")

// settleFilters finds the files of a repository that differ from their blobs only by autocrlf, LFS, git-crypt or the
// like, and the form of the others. Without the git program there is no filter either.
func (r *Revision) settleFilters(s scan) {
	var present []*entry
	var names strings.Builder
	converts := sync.OnceValue(func() bool { return r.converts(s) })
	for i := range r.entries {
		e := &r.entries[i]
		if e.repository != s.repository || e.Mode == filemode.Symlink || strings.ContainsAny(e.path, "\r\n") {
			continue
		}
		if info, err := os.Lstat(e.path); err == nil && info.Mode().IsRegular() {
			present = append(present, e)
			names.WriteString("./" + s.nameOf(e.path) + "\n")
		} else if converts() {
			e.form = filtered
		}
	}
	if present == nil {
		return
	}
	command := proc.Git(s.top, "hash-object", "--stdin-paths")
	command.Stdin = []byte(names.String())
	hashes, _ := proc.Run(s.ctx, command)
	unchanged := map[string]bool{}
	if cleaned := strings.Fields(string(hashes)); len(cleaned) == len(present) {
		for i, e := range present {
			s.settle(e, plumbing.NewHash(cleaned[i]))
			unchanged[e.path] = e.state == same
		}
	}
	r.Changed = slices.DeleteFunc(r.Changed, func(path string) bool { return unchanged[path] })
}

// converts reports whether a checkout may change any file.
func (r *Revision) converts(s scan) bool {
	setting, _ := s.git("config", "--type=bool", "core.autocrlf") // it fails if that is unset, or "input"
	return strings.TrimSpace(string(setting)) == "true" ||
		slices.ContainsFunc(r.entries, func(e entry) bool { return filepath.Base(e.path) == ".gitattributes" })
}

// settle takes the name that git would store the work tree's file under.
func (s scan) settle(e *entry, cleaned plumbing.Hash) {
	info, statErr := os.Lstat(e.path)
	content, err := os.ReadFile(e.path)
	switch {
	case err != nil || statErr != nil:
	case cleaned == e.Hash && s.modeOf(e.TreeEntry, info) == e.Mode:
		e.state = same
	case cleaned == s.blobHash(content):
	case cleaned == s.blobHash(bytes.ReplaceAll(content, crlf, lf)):
		e.form = withCRLF
	default:
		e.form = filtered
	}
}

// content returns that of a stored file.
func (e entry) content() ([]byte, error) {
	if e.form == filtered {
		name, _ := files.Below(e.top, e.path)
		if content, err := proc.Run(e.repository.ctx, proc.Git(e.top, "cat-file", "--filters", "--path="+filepath.ToSlash(name), e.Hash.String())); err == nil {
			return content, nil
		}
	}
	blob, err := e.repository.EncodedObject(plumbing.BlobObject, e.Hash)
	if err != nil {
		return nil, err
	}
	reader, err := blob.Reader()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	content, err := io.ReadAll(reader)
	if e.form == withCRLF {
		content = bytes.ReplaceAll(bytes.ReplaceAll(content, crlf, lf), lf, crlf)
	}
	return content, err
}
