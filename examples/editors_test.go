package examples

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/proc/proctest"
)

// TestNeovim works on a project in headless Neovim, which is set up as the manual says.
func TestNeovim(t *testing.T) {
	proctest.Need(t, "nvim")
	c := checkOut(t, "")
	manual, err := os.ReadFile("../docs/editors.md")
	c.must(err)
	_, setUp, _ := strings.Cut(string(manual), "```lua\n")
	setUp, _, _ = strings.Cut(setUp, "```")
	c.must(os.WriteFile(filepath.Join(c.dir, "init.lua"), []byte(setUp), 0o644))
	script, err := filepath.Abs("testdata/neovim.lua")
	c.must(err)
	c.run(`nvim --headless -n -i NONE -u init.lua -l "$SCRIPT"`, "SCRIPT="+script, "XDG_STATE_HOME="+t.TempDir())
}
