//go:build !linux && !darwin

package stage

import "errors"

func exchangeFolders(_, _ string) error { return errors.ErrUnsupported }
