package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/purser-dev/purser/internal/refs/admin"
	"github.com/purser-dev/purser/pkg/diag"
)

func refsCommand() command {
	return command{
		name: "refs", alias: "r",
		summary: "write, reveal, list and re-encrypt refs",
		examples: []string{
			"printf %s \"$PASSWORD\" | purser refs --write base64:db/password -f -",
			"purser refs --reveal -f compiled/prod",
			"purser refs --list -t prod",
		},
		flags: slices.Concat(
			[]flag{
				{name: "write", short: "w", kind: textFlag, meta: "TYPE:PATH", lineOnly: true, usage: "store the content of -f as this ref"},
				{name: "reveal", short: "r", usage: "print -f, --ref-file or --tag with the values filled in"},
				{name: "list", own: true, lineOnly: true, usage: "list the refs that the inventory names or the refs folder holds"},
				{name: "update", kind: textFlag, meta: "TYPE:PATH", lineOnly: true, usage: "encrypt this gpg, age or KMS ref again, with other keys"},
				{name: "validate-targets", usage: "fail if a ref in a target's folder has other keys than that target"},
				{name: "update-targets", usage: "encrypt such refs again, with their target's keys"},
				{name: "file", short: "f", kind: textFlag, meta: "PATH", lineOnly: true, usage: "a file, - for standard input, or for --reveal a folder"},
				{name: "ref-file", short: "rf", kind: textFlag, meta: "FILE", lineOnly: true, usage: "a ref file to reveal, or - for standard input"},
				{name: "tag", kind: textFlag, meta: "TEXT", lineOnly: true, usage: "text with tags to reveal"},
				{name: "base64", short: "b64", usage: "store the value as base64 text, which is also how it reveals"},
				{name: "binary", usage: "accept a value that is not UTF-8"},
				{name: "target-name", short: "t", kind: textFlag, meta: "NAME", lineOnly: true, usage: "take keys from this target; for --list, only its refs"},
				{name: "recipients", short: "R", kind: listFlag, meta: "NAME", usage: "gpg names or age keys, unless the target has some"},
				{name: "key", short: "K", kind: textFlag, meta: "KEY", usage: "the KMS key, instead of the target's"},
				{name: "vault-auth", kind: textFlag, meta: "METHOD", usage: "token, userpass, approle, ldap or github"},
				{name: "vault-mount", kind: textFlag, meta: "MOUNT", usage: "where the kv engine is mounted (default the target's, or secret)"},
				{name: "vault-path", kind: textFlag, meta: "PATH", usage: "the secret in Vault (default the ref's path)"},
				{name: "vault-key", kind: textFlag, meta: "KEY", usage: "the key in that secret"},
				jsonFlag(),
				quotingFlag(),
			},
			refsFlags(), inventoryFlags(),
		),
		run: runRefs,
	}
}

func runRefs(ctx context.Context, in *invocation) error {
	project, err := in.openProject()
	if err != nil {
		return err
	}
	manager := admin.Admin{Refs: project.Refs(), Inventory: project.Inventory, Report: in.report}
	if in.Bool("json") && !in.Bool("list") {
		return usageErrorf("--json is for --list")
	}
	// Kapitan's actions have an order of precedence. --list is not one of them.
	for _, action := range []string{"write", "reveal", "update", "validate-targets", "update-targets"} {
		if in.Bool("list") && in.given(action) {
			return usageErrorf("--list cannot be combined with --%s", action)
		}
	}
	switch {
	case in.given("write"):
		return writeRef(ctx, in, manager)
	case in.Bool("list"):
		return listRefs(in, manager)
	case in.Bool("reveal"):
		return revealRefs(ctx, in, manager)
	case in.given("update"):
		return manager.Update(ctx, in.String("update"), in.refKeys())
	case in.Bool("validate-targets"), in.Bool("update-targets"):
		if in.given("target-name") {
			in.report(diag.Warningf(diag.Pos{}, "-t is ignored: the refs of every target are checked"))
		}
		return manager.CheckTargets(ctx, !in.Bool("validate-targets"))
	}
	return usageErrorf("refs needs one of --write, --reveal, --list, --update, --validate-targets and --update-targets")
}

func (in *invocation) refKeys() admin.Keys {
	return admin.Keys{
		Target: in.String("target-name"), Recipients: in.StringSlice("recipients"), Key: in.String("key"),
		VaultAuth: in.String("vault-auth"), VaultMount: in.String("vault-mount"),
		VaultPath: in.String("vault-path"), VaultKey: in.String("vault-key"),
	}
}

func (in *invocation) refInput(name string) admin.Input {
	return admin.Input{Name: in.String(name), Stdin: in.In}
}

func writeRef(ctx context.Context, in *invocation, manager admin.Admin) error {
	if !in.given("file") {
		return diag.Errorf(diag.Pos{}, "--write needs the value to store").WithHint("pass -f FILE, or -f - to read standard input")
	}
	secret := admin.Secret{Input: in.refInput("file"), Base64: in.Bool("base64"), Binary: in.Bool("binary")}
	return manager.Write(ctx, in.String("write"), secret, in.refKeys())
}

func revealRefs(ctx context.Context, in *invocation, manager admin.Admin) (err error) {
	var out []byte
	switch {
	case in.given("file"):
		out, err = manager.Reveal(ctx, in.refInput("file"), in.quoting())
	case in.given("ref-file"):
		out, err = manager.RevealRefFile(ctx, in.refInput("ref-file"))
	case in.given("tag"):
		out, err = manager.RevealText(ctx, in.String("tag"))
	default:
		err = diag.Errorf(diag.Pos{}, "--reveal needs something to reveal").WithHint("pass -f FILE, -f FOLDER, -f -, --ref-file FILE or --tag TEXT")
	}
	if err == nil {
		_, err = in.Out.Write(out)
	}
	return err
}

func listRefs(in *invocation, manager admin.Admin) error {
	entries, err := manager.List(in.String("target-name"))
	if err != nil {
		return err
	}
	if in.Bool("json") {
		encoder := json.NewEncoder(in.Out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(append([]admin.Entry{}, entries...))
	}
	var text bytes.Buffer
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TYPE\tPATH\tSTATUS\tVARIABLE\tSOURCE\tTARGETS")
	for _, e := range entries {
		source := cmp.Or(e.EnvFile, e.Source)
		if source == "" && e.Generator {
			source = "generator"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", e.Type, e.Path, e.Status,
			cmp.Or(e.Variable, "-"), cmp.Or(source, "-"), cmp.Or(strings.Join(e.Targets, ","), "-"))
	}
	_ = table.Flush() // it writes to memory
	_, err = text.WriteTo(in.Out)
	return err
}
