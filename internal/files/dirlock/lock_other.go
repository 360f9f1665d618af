//go:build !unix

package dirlock

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// Windows cannot lock a folder, so a file in the temporary folder stands for it.
func lockFor(dir string) *flock.Flock {
	if abs, err := filepath.Abs(dir); err == nil {
		dir = abs
	}
	sum := sha256.Sum256([]byte(strings.ToLower(dir)))
	return flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("purser-%x.lock", sum[:8])))
}
