package cli

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/purser-dev/purser/internal/config"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/project"
	"github.com/purser-dev/purser/pkg/refs"
)

type refsFlags struct {
	commonFlags
	write, update, file, refFile, tag      textFlag
	reveal, list, validate, rekey          bool
	prune                                  bool
	revealTyped, validateTyped, rekeyTyped bool // and not only set in .kapitan
	rotate                                 []string

	target, outputPath string
	keys               refs.Keys
	base64, binary     bool
	json, applyOrder   bool
	force, dryRun      bool
}

// A textFlag may be given with an empty value.
type textFlag struct {
	text  string
	given bool
}

func (t *textFlag) flag(name, short, meta, usage string) config.Flag {
	return config.Flag{Name: name, Short: short, Into: config.Text(&t.text), Given: &t.given, Meta: meta, LineOnly: true, Usage: usage}
}

func refsCommand() command {
	c := &refsFlags{}
	return command{
		name: "refs", alias: "r",
		summary: "write, reveal, list, rotate, re-encrypt and prune refs",
		examples: []string{
			"printf %s \"$PASSWORD\" | purser refs --write base64:db/password -f -",
			"purser refs --reveal -f compiled/prod --apply-order",
			"purser refs --list -t prod",
			"purser refs --prune --dry-run",
		},
		flags:   slices.Concat(c.actionFlags(), c.optionFlags(), c.keyFlags(), c.project.RevealFlags(), c.inventoryFlags()),
		project: &c.project,
		run:     c.run,
	}
}

func (c *refsFlags) actionFlags() []config.Flag {
	return []config.Flag{
		c.write.flag("write", "w", "TYPE:PATH", "store the content of -f as this ref; without -f, point it at a key that Vault holds"),
		{Name: "reveal", Short: "r", Into: config.Switch(&c.reveal), Given: &c.revealTyped, Usage: "print -f, --ref-file or --tag with the values filled in"},
		{Name: "list", Into: config.Switch(&c.list), Own: true, LineOnly: true, Usage: "list the refs that targets use or the refs folder holds, and who can read them"},
		{Name: "rotate", Into: config.List(&c.rotate), Meta: "PATH", Own: true, LineOnly: true, Usage: "generate these refs anew, and what derives from them"},
		c.update.flag("update", "", "TYPE:PATH", "encrypt this ref again, or convert it to this type"),
		{Name: "validate-targets", Into: config.Switch(&c.validate), Given: &c.validateTyped, Usage: "fail if a ref has other settings than the targets that use it"},
		{Name: "update-targets", Into: config.Switch(&c.rekey), Given: &c.rekeyTyped, Usage: "encrypt such refs again, with their targets' settings"},
		{Name: "prune", Into: config.Switch(&c.prune), Own: true, LineOnly: true, Usage: "delete the refs that no target uses"},
	}
}

func (c *refsFlags) optionFlags() []config.Flag {
	return []config.Flag{
		c.file.flag("file", "f", "PATH", "a file, - for standard input, or for --reveal a folder"),
		c.refFile.flag("ref-file", "rf", "FILE", "a ref file to reveal, or - for standard input"),
		c.tag.flag("tag", "", "TEXT", "text with tags to reveal"),
		{Name: "apply-order", Into: config.Switch(&c.applyOrder), Own: true, LineOnly: true, Usage: "reveal namespaces and CRDs before what needs them"},
		{Name: "output-path", Into: config.Text(&c.outputPath), Meta: "DIR", Own: true, LineOnly: true, Usage: "write the revealed files into this folder"},
		{Name: "base64", Short: "b64", Into: config.Switch(&c.base64), Usage: "store the value as base64 text, which is also how it reveals"},
		{Name: "binary", Into: config.Switch(&c.binary), Usage: "accept a value that is not UTF-8"},
		{Name: "force", Into: config.Switch(&c.force), Own: true, LineOnly: true, Usage: "--write empty input; --update-targets for every ref; --prune despite steps that cannot be previewed"},
		{Name: "dry-run", Into: config.Switch(&c.dryRun), Own: true, LineOnly: true, Usage: "say what would change, and change nothing"},
		{Name: "target-name", Short: "t", Into: config.Text(&c.target), Meta: "NAME", LineOnly: true, Usage: "take settings from this target; for --list, only its refs"},
		jsonFlag(&c.json),
		c.quotingFlag(),
	}
}

func (c *refsFlags) keyFlags() []config.Flag {
	return []config.Flag{
		{Name: "recipients", Short: "R", Into: config.List(&c.keys.Recipients), Meta: "NAME", Usage: "gpg names or age keys, unless the target has some"},
		{Name: "key", Short: "K", Into: config.Text(&c.keys.Key), Meta: "KEY", Usage: "the KMS key, instead of the target's"},
		{Name: "vault-auth", Into: config.Text(&c.keys.VaultAuth), Meta: "METHOD", Usage: "token, userpass, approle, ldap, github, jwt or kubernetes"},
		{Name: "vault-mount", Into: config.Text(&c.keys.VaultMount), Meta: "MOUNT", Usage: "where the kv engine is mounted (default the target's, or secret)"},
		{Name: "vault-path", Into: config.Text(&c.keys.VaultPath), Meta: "PATH", Usage: "the secret in Vault (default the ref's path)"},
		{Name: "vault-key", Into: config.Text(&c.keys.VaultKey), Meta: "KEY", Usage: "the key in that secret"},
	}
}

// A refsAction is one thing that the command can do.
type refsAction struct {
	flag     string
	chosen   bool
	own      bool     // it combines with no other. Of Kapitan's, the first wins
	options  []string // those that it takes, of the ones that only some actions do
	preset   bool     // only .kapitan chose it
	readOnly bool
	run      func(*refsRun, context.Context) error
}

func (c *refsFlags) action() (refsAction, error) {
	chosen := slices.DeleteFunc([]refsAction{
		{flag: "list", chosen: c.list, own: true, readOnly: true, options: []string{"json"}, run: (*refsRun).listRefs},
		{flag: "rotate", chosen: c.rotate != nil, own: true, options: []string{"dry-run"}, run: (*refsRun).rotateRefs},
		{flag: "prune", chosen: c.prune, own: true, options: []string{"dry-run", "force"}, run: (*refsRun).pruneRefs},
		{flag: "write", chosen: c.write.given, options: []string{"dry-run", "force"}, run: (*refsRun).writeRef},
		{flag: "reveal", chosen: c.reveal, preset: !c.revealTyped, options: []string{"apply-order", "output-path"}, run: (*refsRun).revealRefs},
		{flag: "update", chosen: c.update.given, options: []string{"dry-run", "force"}, run: (*refsRun).updateRef},
		{flag: "validate-targets", chosen: c.validate, preset: !c.validateTyped, readOnly: true, options: []string{"dry-run"}, run: (*refsRun).validateTargets},
		{flag: "update-targets", chosen: c.rekey, preset: !c.rekeyTyped, options: []string{"dry-run", "force"}, run: (*refsRun).updateTargets},
	}, func(a refsAction) bool { return !a.chosen })
	if len(chosen) == 0 {
		return refsAction{}, config.UsageErrorf("refs needs one of --write, --reveal, --list, --rotate, --update, --validate-targets, --update-targets and --prune")
	}
	action := chosen[0]
	for _, other := range chosen[1:] {
		if action.own && !other.preset {
			return action, config.UsageErrorf("--%s cannot be combined with --%s", action.flag, other.flag)
		}
	}
	for _, option := range []struct {
		flag  string
		given bool
	}{{"json", c.json}, {"dry-run", c.dryRun}, {"force", c.force}, {"apply-order", c.applyOrder}, {"output-path", c.outputPath != ""}} {
		if option.given && !slices.Contains(action.options, option.flag) {
			return action, config.UsageErrorf("--%s is not for --%s", option.flag, action.flag)
		}
	}
	return action, nil
}

// A refsRun is the command with its project opened.
type refsRun struct {
	*refsFlags
	in         *invocation
	opened     *project.Project
	evaluation refs.Evaluation
}

func (c *refsFlags) run(ctx context.Context, in *invocation) error {
	action, err := c.action()
	if err != nil {
		return err
	}
	if c.keys.VaultAuth != "" {
		in.project.LookupEnv = c.lookupEnv
	}
	in.readOnly = c.dryRun || action.readOnly
	c.warnOfOtherFolder(in)
	r := &refsRun{refsFlags: c, in: in}
	if r.opened, err = in.openProject(); err != nil {
		return err
	}
	if r.evaluation, err = in.evaluation(); err != nil {
		return err
	}
	return action.run(r, ctx)
}

// lookupEnv lets --vault-auth beat its variable, so that it also chooses the login of a reader.
func (c *refsFlags) lookupEnv(name string) (string, bool) {
	if name == "VAULT_AUTH_METHOD" {
		return c.keys.VaultAuth, true
	}
	return os.LookupEnv(name)
}

// warnOfOtherFolder notices a refs-path that is only under compile. As in Kapitan, this command does not read it.
func (c *refsFlags) warnOfOtherFolder(in *invocation) {
	flag := c.project.RefsPathFlag()
	compiles, _ := in.settings.Lookup(flag, []string{"compile"}, os.LookupEnv) // compile reports a fault
	if len(compiles) == 1 && c.project.RefsPath == flag.Preset[0] && filepath.Clean(compiles[0]) != filepath.Clean(c.project.RefsPath) {
		in.report(diag.Warningf(diag.Pos{}, "this uses the refs in %s, and compile uses those in %s", c.project.RefsPath, compiles[0]).
			WithHint("put refs-path under `global:` in " + config.FileName))
	}
}

func (r *refsRun) input(flag textFlag) refs.Input {
	if flag.text == "-" {
		return refs.Input{Reader: r.in.In}
	}
	return refs.Input{Path: flag.text}
}

func (r *refsRun) revealRefs(ctx context.Context) (err error) {
	var revealed *refs.Revealed
	switch {
	case r.file.given:
		revealed, err = r.opened.Reveal(ctx, refs.RevealOptions{
			Input: r.input(r.file), ApplyOrder: r.applyOrder, OutputPath: r.outputPath, KapitanQuoting: r.project.KapitanQuoting,
		})
	case r.applyOrder || r.outputPath != "":
		return config.UsageErrorf("--apply-order and --output-path need -f")
	case r.refFile.given:
		revealed, err = r.opened.RevealRefFile(ctx, r.input(r.refFile))
	case r.tag.given:
		revealed, err = r.opened.RevealText(ctx, r.tag.text)
	default:
		return diag.Newf("--reveal needs something to reveal").WithHint("pass -f FILE, -f FOLDER, -f -, --ref-file FILE or --tag TEXT")
	}
	r.in.report(revealed.Warnings...)
	if err != nil {
		return err
	}
	if r.outputPath != "" {
		r.in.say("revealed %s into %s", count(len(revealed.Files), "file"), r.outputPath)
	}
	_, err = r.in.Out.Write(revealed.Data)
	return err
}
