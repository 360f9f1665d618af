package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/config"
)

func mustFind(t testing.TB, name string) command {
	t.Helper()
	c, err := findCommand(name)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// Words are separated by | where one holds a space.
func words(line string) []string {
	if strings.Contains(line, "|") {
		return strings.Split(line, "|")
	}
	return strings.Fields(line)
}

func TestArgumentsMeanWhatTheyDoInKapitan(t *testing.T) {
	for line, want := range map[string]string{
		"compile -t a b --reveal":           "--reveal=true --targets=a --targets=b --",
		"compile -t a -t b":                 "--targets=b --",
		"compile -t a --targets b":          "--targets=b --",
		"compile --target a --rev":          "--reveal=true --targets=a --",
		"compile --no-rev":                  "--reveal=false --",
		"compile --reveal --no-reveal":      "--reveal=false --",
		"compile --no-reveal-e --no-c":      "--cache=false --reveal-env=false --",
		"compile --qu":                      "--quiet=true --",
		"compile -p4 -ta -Jlib":             "--parallelism=4 --search-paths=lib --targets=a --",
		"compile -J2F f.py":                 "--jinja2-filters=f.py --",
		"compile -i 010":                    "--indent=10 --",
		"compile -i -1":                     "--indent=-1 --",
		"compile -l --reveal":               "--reveal=true --",
		"compile|-l|a=b,c|d=e ":             "--labels=a=b,c --labels=d=e  --",
		"compile --output-path=":            "--output-path= --",
		"compile -t=a":                      "--targets=a --",
		"inventory -Ft a":                   "--flat=true --target-name=a --",
		"inventory --topics -F":             "--flat=true --topics= --",
		"searchvar x -p":                    "--pretty-print=true -- x",
		"searchvar -- -x":                   "-- -x",
		"refs -r -rf f":                     "--ref-file=f --reveal=true --",
		"refs -w a:b -b64 -f -":             "--base64=true --file=- --write=a:b --",
		"refs|--tag|--- ?{plain:a}|--revea": "--reveal=true --tag=--- ?{plain:a} --",
	} {
		args := words(line)
		parsed, err := parseArgs(mustFind(t, args[0]).flags, args[1:], false)
		if got := strings.Join(parsed.arguments(), " "); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", line, got, err, want)
		}
	}
}

func TestLinesThatDoNotParseExit2(t *testing.T) {
	for _, line := range []string{
		"-v", "frobnicate", "compile --re", "compile -t --reveal", "compile -t", "compile -ta b", "compile -i four", "compile -L wavy",
		"compile --reveal=yes", "compile -vx", "compile -t a -l b=c", "searchvar", "searchvar a b", "eval --output xml f", "--mp-method x compile",
	} {
		var out, messages bytes.Buffer
		if code := Run(t.Context(), words(line), Streams{Out: &out, Err: &messages}); code != 2 || out.Len() > 0 || messages.Len() == 0 {
			t.Errorf("%s: exit %d, output %q, messages %q", line, code, &out, &messages)
		}
	}
}

func TestEveryHelpHasAnExampleThatParses(t *testing.T) {
	for _, c := range commands() {
		var out bytes.Buffer
		if code := Run(t.Context(), []string{c.name, "--help"}, Streams{Out: &out, Err: io.Discard}); code != 0 || len(c.examples) == 0 {
			t.Errorf("%s: exit %d, %d examples", c.name, code, len(c.examples))
		}
		for _, example := range c.examples {
			_, line, _ := strings.Cut(example, "purser "+c.name)
			if end := strings.IndexAny(line, "|>$)"); end >= 0 {
				line = line[:end]
			}
			if _, err := parseArgs(append(c.flags, helpFlag(nil)), strings.Fields(line), false); err != nil || !strings.Contains(out.String(), example) {
				t.Errorf("%s: the example is not shown, or does not parse: %v", example, err)
			}
		}
	}
}

// FuzzArguments checks that the rewritten line gives each flag, through urfave/cli, what the typed line meant to us.
func FuzzArguments(f *testing.F) {
	for i, line := range []string{"-t|a|b|--reveal", "-p4|-Jlib|--no-rev", "-l|a=b,c| d |--|x", "-Ft|a|--topics", "-rf|-|--tag=-x", "x|-p"} {
		f.Add(uint8(i), line)
	}
	f.Fuzz(func(t *testing.T, which uint8, line string) {
		c := commands()[int(which)%len(commands())]
		typed, err := parseArgs(c.flags, strings.Split(line, "|"), false)
		if err != nil {
			if _, ok := errors.AsType[*config.UsageError](err); !ok {
				t.Fatalf("%v is no usage error", err)
			}
			return
		}
		received := make([][]string, len(c.flags))
		for i := range c.flags {
			c.flags[i].Into = config.List(&received[i])
		}
		c.run = func(_ context.Context, in *invocation) error {
			if !slices.Equal(in.args, typed.positionals) {
				t.Errorf("positionals %q, want %q", in.args, typed.positionals)
			}
			for i, f := range c.flags {
				if want, given := typed.flags[f.Name]; given && !slices.Equal(received[i], want) {
					t.Errorf("--%s is %q, want %q", f.Name, received[i], want)
				}
			}
			return nil
		}
		if err := c.invoke(t.Context(), typed, Streams{Out: io.Discard, Err: io.Discard}, newReporter(io.Discard)); err != nil {
			t.Fatal(err)
		}
	})
}
