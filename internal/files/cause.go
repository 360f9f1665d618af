package files

import (
	"errors"
	"io/fs"
	"os"
)

// Cause returns a file error without the operation and the path, for a message that names the file in its own words.
func Cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	if failure, ok := errors.AsType[*os.LinkError](err); ok {
		return failure.Err
	}
	return err
}
