//go:build !linux && !darwin

package files

import "errors"

// Exchange swaps two folders in one step, where the system and the file system can.
func Exchange(_, _ string) error { return errors.ErrUnsupported }
