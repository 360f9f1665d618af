package cli

import (
	"context"
	"embed"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/config"
)

// The scripts only pass the words to `purser __complete`, so they never go out of date.
//
//go:embed shell
var shellScripts embed.FS

const completeCommand = "__complete"

func shells() []string { return []string{"bash", "zsh", "fish"} }

func completionCommand() command {
	return command{
		name:        "completion",
		summary:     "print a script that completes commands, flags and target names in bash, zsh or fish",
		positionals: []string{"SHELL"},
		examples:    []string{"source <(purser completion bash)", "purser completion fish | source"},
		run: func(_ context.Context, in *invocation) error {
			shell := in.args[0]
			if !slices.Contains(shells(), shell) {
				return config.UsageErrorf("%q is not one of %s", shell, strings.Join(shells(), ", "))
			}
			script, err := shellScripts.ReadFile("shell/" + shell)
			if err == nil {
				_, err = in.Out.Write(script)
			}
			return err
		},
	}
}

// writeCompletions prints what the last word could become. Printing nothing makes the shell offer files.
func writeCompletions(ctx context.Context, words []string, out io.Writer) error {
	if len(words) == 0 {
		return nil
	}
	before, current := words[:len(words)-1], words[len(words)-1]
	for _, candidate := range candidates(ctx, before, current) {
		if strings.HasPrefix(candidate, current) {
			if _, err := fmt.Fprintln(out, candidate); err != nil {
				return err
			}
		}
	}
	return nil
}

func candidates(ctx context.Context, before []string, current string) []string {
	wantsFlag := strings.HasPrefix(current, "-")
	if len(before) == 0 {
		if wantsFlag {
			return flagNames(globalFlags(nil, nil))
		}
		return commandNames()
	}
	c, err := findCommand(before[0])
	if err != nil {
		return nil
	}
	if wantsFlag {
		return flagNames(append(c.flags, helpFlag(nil)))
	}
	if c.name == "completion" {
		return shells()
	}
	f, at := openFlag(c.flags, before[1:])
	if f.Short == "t" {
		return c.targetNames(ctx, before[1:1+at])
	}
	return f.Choices
}

func commandNames() []string {
	var names []string
	for _, c := range commands() {
		if !c.hidden {
			names = append(names, c.name)
		}
	}
	return names
}

func flagNames(flags []config.Flag) []string {
	return texts(slices.DeleteFunc(spellings(flags), func(s spelling) bool {
		return s.flag.Unlisted || !strings.HasPrefix(s.text, "--")
	}))
}

// openFlag returns the flag that the next word would be a value of, if any, and its place.
func openFlag(flags []config.Flag, words []string) (config.Flag, int) {
	p := argParser{known: spellings(flags)}
	for i, word := range slices.Backward(words) {
		if !p.isFlag(word) {
			continue
		}
		s, joined, err := p.resolve(word)
		if err == nil && joined == "" && s.flag.Into.Kind != config.SwitchKind && (s.flag.Into.Kind.IsList() || i == len(words)-1) {
			return s.flag, i
		}
		break
	}
	return config.Flag{}, 0
}

// targetNames finds the inventory as the command would, given the flags typed so far.
func (c command) targetNames(ctx context.Context, args []string) (names []string) {
	typed, _ := parseArgs(c.flags, args, false) // as far as it parses
	c.watches = nil
	c.run = func(_ context.Context, in *invocation) error {
		in.readOnly = true
		project, err := in.openProject()
		if err != nil {
			return err
		}
		inventory, err := project.Inventory()
		if err == nil {
			names = inventory.Names()
		}
		return err
	}
	_ = c.invoke(ctx, typed, Streams{Out: io.Discard, Err: io.Discard}, newReporter(io.Discard)) // a fault gives no names
	return names
}
