//go:build unix

package stage

import (
	"errors"
	"io"
	"io/fs"
	"syscall"
)

// A descriptor is a file without os.File, whose attempt to poll it costs five more system calls.
type descriptor int

func open(path string, flag int, perm fs.FileMode) (handle, error) {
	fd, err := uninterrupted(func() (int, error) { return syscall.Open(path, flag|syscall.O_CLOEXEC, uint32(perm)) })
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return descriptor(fd), nil
}

func (d descriptor) Read(p []byte) (int, error) {
	n, err := uninterrupted(func() (int, error) { return syscall.Read(int(d), p) })
	if n == 0 && err == nil {
		return 0, io.EOF
	}
	return max(n, 0), err
}

func (d descriptor) Write(p []byte) (done int, err error) {
	for done < len(p) {
		n, err := uninterrupted(func() (int, error) { return syscall.Write(int(d), p[done:]) })
		if err != nil {
			return done, err
		}
		done += n
	}
	return done, nil
}

func (d descriptor) Chmod(mode fs.FileMode) error { return syscall.Fchmod(int(d), uint32(mode)) }

func (d descriptor) Close() error { return syscall.Close(int(d)) }

func uninterrupted(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, syscall.EINTR) {
			return n, err
		}
	}
}
