//go:build !unix

package proc

// RemoveAtDeath needs a POSIX shell, so here it does nothing.
func RemoveAtDeath(string) (dismiss func()) { return func() {} }
