package files

import "golang.org/x/sys/unix"

// Exchange swaps two folders in one step, where the system and the file system can.
func Exchange(a, b string) error {
	return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
}
