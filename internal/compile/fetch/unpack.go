package fetch

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/ulikunitz/xz"

	"github.com/purser-dev/purser/internal/files"
)

const longestLink = 4096

// errOtherFormat means that a file is not of the format that was tried. Nothing has been written.
var errOtherFormat = errors.New("not an archive")

// An unpacker writes archives into a folder that no name or link can lead it out of.
type unpacker struct {
	root   *os.Root
	budget budget
}

// A member is one entry of an archive.
type member struct {
	name string
	mode fs.FileMode
	size int64
	link string // where a link leads
	hard bool
	body io.Reader
}

func newUnpacker(dir string, l limits) (*unpacker, error) {
	root, err := os.OpenRoot(dir)
	return &unpacker{root: root, budget: budget{limits: l}}, err
}

// tar unpacks a tar archive, compressed or not.
func (u *unpacker) tar(ctx context.Context, archive string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	stream, compressed, err := decompress(file)
	if err != nil {
		return damaged(err)
	}
	// The checksum is at the end of the stream.
	finish := func() error {
		_, err := io.Copy(io.Discard, io.LimitReader(stream, u.budget.limits.unpackedBytes))
		return damaged(err)
	}
	members := tar.NewReader(stream)
	for first := true; ctx.Err() == nil; first = false {
		header, err := members.Next()
		switch {
		case err != nil && first && compressed:
			return cmp.Or(finish(), errOtherFormat)
		case err != nil && first:
			return errOtherFormat
		case errors.Is(err, io.EOF):
			return finish()
		case err != nil:
			return damaged(err)
		case header.Typeflag == tar.TypeXGlobalHeader: // git archive's note of the commit
			err = u.budget.spend(0)
		default:
			err = u.add(member{header.Name, header.FileInfo().Mode(), header.Size, header.Linkname, header.Typeflag == tar.TypeLink, members})
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func decompress(file io.Reader) (stream io.Reader, compressed bool, err error) {
	buffered := bufio.NewReader(file)
	start, _ := buffered.Peek(len("BZh91AY&SY")) // a shorter file is not compressed
	switch {
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		stream, err = gzip.NewReader(buffered)
	case bytes.HasPrefix(start, []byte("\xfd7zXZ\x00")):
		stream, err = xz.NewReader(buffered)
	case bytes.HasPrefix(start, []byte("BZh")) && bytes.HasSuffix(start, []byte("1AY&SY")):
		stream = bzip2.NewReader(buffered)
	default:
		return buffered, false, nil
	}
	return stream, true, err
}

func (u *unpacker) zip(ctx context.Context, archive string) error {
	members, err := zip.OpenReader(archive)
	if errors.Is(err, zip.ErrFormat) {
		return errOtherFormat
	} else if err != nil {
		return damaged(err)
	}
	defer members.Close()
	for _, file := range members.File {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err := u.addZipped(file); err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacker) addZipped(file *zip.File) error {
	body, err := file.Open() // it yields no more than the size in the header
	if err != nil {
		return damaged(err)
	}
	defer body.Close()
	m := member{name: file.Name, mode: file.Mode(), size: int64(file.UncompressedSize64), body: body}
	if m.mode&fs.ModeSymlink != 0 {
		link, err := io.ReadAll(io.LimitReader(body, longestLink))
		if err != nil {
			return damaged(err)
		}
		m.link = string(link)
	}
	return u.add(m)
}

// plainFile adds the file at from under name.
func (u *unpacker) plainFile(name, from string) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return u.add(member{name: name, mode: 0o666, size: info.Size(), body: file})
}

func (u *unpacker) add(m member) error {
	if !filepath.IsLocal(m.name) {
		return fmt.Errorf("the path %q leaves output_path", m.name)
	}
	m.name = path.Clean(m.name)
	symbolic := m.mode&fs.ModeSymlink != 0
	if m.hard && !filepath.IsLocal(m.link) || symbolic && (path.IsAbs(m.link) || !filepath.IsLocal(path.Join(path.Dir(m.name), m.link))) {
		return fmt.Errorf("the link %q leads to %q, which leaves output_path", m.name, m.link)
	}
	if err := u.budget.spend(m.size); err != nil {
		return err
	}
	if err := u.write(m); err != nil {
		return fmt.Errorf("cannot unpack %q: %w", m.name, files.Cause(err))
	}
	return nil
}

func (u *unpacker) write(m member) error {
	if m.mode.IsDir() {
		return u.root.MkdirAll(m.name, 0o777)
	}
	if err := u.root.MkdirAll(path.Dir(m.name), 0o777); err != nil {
		return err
	}
	// A later member replaces an earlier one, and does not write through it.
	if err := u.root.Remove(m.name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	switch {
	case m.hard:
		return u.root.Link(path.Clean(m.link), m.name)
	case m.mode&fs.ModeSymlink != 0:
		return u.root.Symlink(m.link, m.name)
	case !m.mode.IsRegular():
		return errors.New("it is not a file, a folder or a link")
	}
	return createFile(u.root, m.name, m.mode.Perm()|0o400, m.body)
}

func damaged(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the archive is damaged: %w", err)
}
