package external

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/proc/proctest"
)

func TestOutputDirReachesTheProgramInAnyQuotes(t *testing.T) {
	const alphabet = "ab/ \t\n'\"\\$`*?[#~;&|(<{!="
	spellings := []struct{ written, prefix string }{
		{outputDirMark, ""},
		{`"` + outputDirMark + `"`, ""},
		{`'` + outputDirMark + `'`, ""},
		{`"it's "` + outputDirMark, "it's "},
		{`\"` + outputDirMark, `"`},
		{`'\'"\"` + outputDirMark + `"`, `\"`},
	}
	random := rand.New(rand.NewPCG(1, 2))
	var script, want strings.Builder
	for range 300 {
		dir := "/"
		for range random.IntN(8) {
			dir += string(alphabet[random.IntN(len(alphabet))])
		}
		line := `printf '<%s>'`
		for _, s := range spellings {
			line += " " + s.written
			want.WriteString("<" + s.prefix + dir + ">")
		}
		script.WriteString(withOutputDir(line, dir) + "\n")
	}
	got, err := exec.Command(proctest.Need(t, "sh"), "-c", script.String()).Output()
	if err != nil || string(got) != want.String() {
		t.Errorf("%v: got\n%q\nwant\n%q", err, got, want.String())
	}
}
