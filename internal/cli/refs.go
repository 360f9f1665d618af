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

	"github.com/purser-dev/purser/internal/config"
	"github.com/purser-dev/purser/internal/refs/admin"
	"github.com/purser-dev/purser/pkg/diag"
)

type refsFlags struct {
	commonFlags
	keys                                                  admin.Keys
	write, update, file, refFile, tag                     string
	writeGiven, reveal, revealGiven, list, updateGiven    bool
	validate, validateGiven, rekey, rekeyGiven, fileGiven bool
	refFileGiven, tagGiven, base64, binary, json          bool
}

func refsCommand() command {
	c := &refsFlags{}
	return command{
		name: "refs", alias: "r",
		summary: "write, reveal, list and re-encrypt refs",
		examples: []string{
			"printf %s \"$PASSWORD\" | purser refs --write base64:db/password -f -",
			"purser refs --reveal -f compiled/prod",
			"purser refs --list -t prod",
		},
		flags: slices.Concat(
			[]config.Flag{
				{Name: "write", Short: "w", Into: config.Text(&c.write), Given: &c.writeGiven, Meta: "TYPE:PATH", LineOnly: true, Usage: "store the content of -f as this ref"},
				{Name: "reveal", Short: "r", Into: config.Switch(&c.reveal), Given: &c.revealGiven, Usage: "print -f, --ref-file or --tag with the values filled in"},
				{Name: "list", Into: config.Switch(&c.list), Own: true, LineOnly: true, Usage: "list the refs that the inventory names or the refs folder holds"},
				{Name: "update", Into: config.Text(&c.update), Given: &c.updateGiven, Meta: "TYPE:PATH", LineOnly: true, Usage: "encrypt this gpg, age or KMS ref again, with other keys"},
				{Name: "validate-targets", Into: config.Switch(&c.validate), Given: &c.validateGiven, Usage: "fail if a ref in a target's folder has other keys than that target"},
				{Name: "update-targets", Into: config.Switch(&c.rekey), Given: &c.rekeyGiven, Usage: "encrypt such refs again, with their target's keys"},
				{Name: "file", Short: "f", Into: config.Text(&c.file), Given: &c.fileGiven, Meta: "PATH", LineOnly: true, Usage: "a file, - for standard input, or for --reveal a folder"},
				{Name: "ref-file", Short: "rf", Into: config.Text(&c.refFile), Given: &c.refFileGiven, Meta: "FILE", LineOnly: true, Usage: "a ref file to reveal, or - for standard input"},
				{Name: "tag", Into: config.Text(&c.tag), Given: &c.tagGiven, Meta: "TEXT", LineOnly: true, Usage: "text with tags to reveal"},
				{Name: "base64", Short: "b64", Into: config.Switch(&c.base64), Usage: "store the value as base64 text, which is also how it reveals"},
				{Name: "binary", Into: config.Switch(&c.binary), Usage: "accept a value that is not UTF-8"},
				{Name: "target-name", Short: "t", Into: config.Text(&c.keys.Target), Meta: "NAME", LineOnly: true, Usage: "take keys from this target; for --list, only its refs"},
				{Name: "recipients", Short: "R", Into: config.List(&c.keys.Recipients), Meta: "NAME", Usage: "gpg names or age keys, unless the target has some"},
				{Name: "key", Short: "K", Into: config.Text(&c.keys.Key), Meta: "KEY", Usage: "the KMS key, instead of the target's"},
				{Name: "vault-auth", Into: config.Text(&c.keys.VaultAuth), Meta: "METHOD", Usage: "token, userpass, approle, ldap or github"},
				{Name: "vault-mount", Into: config.Text(&c.keys.VaultMount), Meta: "MOUNT", Usage: "where the kv engine is mounted (default the target's, or secret)"},
				{Name: "vault-path", Into: config.Text(&c.keys.VaultPath), Meta: "PATH", Usage: "the secret in Vault (default the ref's path)"},
				{Name: "vault-key", Into: config.Text(&c.keys.VaultKey), Meta: "KEY", Usage: "the key in that secret"},
				jsonFlag(&c.json),
				c.quotingFlag(),
			},
			c.project.RefsFlags(), c.inventoryFlags(),
		),
		project: &c.project,
		run:     c.run,
	}
}

func (c *refsFlags) run(ctx context.Context, in *invocation) error {
	project, err := in.openProject()
	if err != nil {
		return err
	}
	manager := admin.Admin{Refs: project.Refs(), Inventory: project.Inventory, Report: in.report}
	if c.json && !c.list {
		return config.UsageErrorf("--json is for --list")
	}
	// Kapitan's actions have an order of precedence. --list is not one of them.
	for _, action := range []struct {
		name  string
		given bool
	}{{"write", c.writeGiven}, {"reveal", c.revealGiven}, {"update", c.updateGiven}, {"validate-targets", c.validateGiven}, {"update-targets", c.rekeyGiven}} {
		if c.list && action.given {
			return config.UsageErrorf("--list cannot be combined with --%s", action.name)
		}
	}
	switch {
	case c.writeGiven:
		return c.writeRef(ctx, in, manager)
	case c.list:
		return c.listRefs(in, manager)
	case c.reveal:
		return c.revealRefs(ctx, in, manager)
	case c.updateGiven:
		return manager.Update(ctx, c.update, c.keys)
	case c.validate, c.rekey:
		if c.keys.Target != "" {
			in.report(diag.Warningf(diag.Pos{}, "-t is ignored: the refs of every target are checked"))
		}
		return manager.CheckTargets(ctx, !c.validate)
	}
	return config.UsageErrorf("refs needs one of --write, --reveal, --list, --update, --validate-targets and --update-targets")
}

func (in *invocation) refInput(name string) admin.Input {
	return admin.Input{Name: name, Stdin: in.In}
}

func (c *refsFlags) writeRef(ctx context.Context, in *invocation, manager admin.Admin) error {
	if !c.fileGiven {
		return diag.Newf("--write needs the value to store").WithHint("pass -f FILE, or -f - to read standard input")
	}
	secret := admin.Secret{Input: in.refInput(c.file), Base64: c.base64, Binary: c.binary}
	return manager.Write(ctx, c.write, secret, c.keys)
}

func (c *refsFlags) revealRefs(ctx context.Context, in *invocation, manager admin.Admin) (err error) {
	var out []byte
	switch {
	case c.fileGiven:
		out, err = manager.Reveal(ctx, in.refInput(c.file), c.quoting())
	case c.refFileGiven:
		out, err = manager.RevealRefFile(ctx, in.refInput(c.refFile))
	case c.tagGiven:
		out, err = manager.RevealText(ctx, c.tag)
	default:
		err = diag.Newf("--reveal needs something to reveal").WithHint("pass -f FILE, -f FOLDER, -f -, --ref-file FILE or --tag TEXT")
	}
	if err == nil {
		_, err = in.Out.Write(out)
	}
	return err
}

func (c *refsFlags) listRefs(in *invocation, manager admin.Admin) error {
	entries, err := manager.List(c.keys.Target)
	if err != nil {
		return err
	}
	if c.json {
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
