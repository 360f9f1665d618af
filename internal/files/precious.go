package files

import "strings"

// IsPrecious reports whether a file or folder of that base name is one that purser never removes:
// a repository's history, or Terraform's state.
func IsPrecious(base string) bool {
	switch base {
	case ".git", ".hg", ".svn", ".bzr", ".jj", ".sl", ".pijul", "_darcs", "CVS", ".terraform", ".terraform.lock.hcl":
		return true
	}
	return strings.Contains(base, ".tfstate")
}
