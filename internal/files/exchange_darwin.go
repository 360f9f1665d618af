package files

import "golang.org/x/sys/unix"

// Exchange swaps two folders in one step, where the system and the file system can.
func Exchange(a, b string) error { return unix.RenamexNp(a, b, unix.RENAME_SWAP) }
