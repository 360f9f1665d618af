//go:build unix

package dirlock

import (
	"os"

	"github.com/gofrs/flock"
)

func lockFor(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }
