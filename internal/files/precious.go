package files

import (
	"path/filepath"
	"slices"
	"strings"
)

// IsPrecious reports whether a file or folder of that base name is one that purser never removes:
// a repository's history, or Terraform's state.
func IsPrecious(base string) bool {
	switch base {
	case ".git", ".hg", ".svn", ".bzr", ".jj", ".sl", ".pijul", "_darcs", "CVS", ".terraform", ".terraform.lock.hcl":
		return true
	}
	return strings.Contains(base, ".tfstate")
}

// InGitFolder reports whether a relative path leads through .git, in any case.
func InGitFolder(path string) bool {
	return slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(path)), "/"), ".git")
}

// IsState reports whether a file of that base name is one that only Terraform may write.
func IsState(base string) bool {
	return strings.HasSuffix(strings.TrimSuffix(base, ".backup"), ".tfstate")
}
