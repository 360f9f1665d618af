package stage

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/proc/worktree"
	"github.com/purser-dev/purser/pkg/diag"
)

// guardSecrets stops a secret that git would record, and plans the ignore files that keep the others out.
// Git is asked only if a file is secret.
func (p *plan) guardSecrets(ctx context.Context) error {
	secrets := map[string][]string{"": nil} // by the folder of their ignore file
	for name := range p.listing {
		if dir := path.Dir(name); p.isIgnoreFile(name) && dir != "." {
			secrets[dir] = nil
		}
	}
	for name, file := range p.Files {
		if file.Secret && !file.Mode.IsDir() {
			home := p.homeOf(name)
			secrets[home] = append(secrets[home], name)
		}
	}
	var tracked, keptOut []string
	entries := map[string][]string{} // likewise
	for _, home := range slices.Sorted(maps.Keys(secrets)) {
		slices.Sort(secrets[home])
		stopped, exposed, shared := p.askGit(ctx, home, secrets[home])
		if entries[home] = append(entries[home], exposed...); shared {
			p.listBeside(entries, exposed)
		}
		tracked, keptOut = append(tracked, stopped...), append(keptOut, exposed...)
	}
	for _, home := range slices.Sorted(maps.Keys(entries)) {
		if err := p.planIgnoreFile(p.readIgnoreFile(home), entries[home]); err != nil {
			return err
		}
	}
	if len(tracked) > 0 && !p.Consent {
		return p.trackedSecrets(tracked)
	}
	p.noteKeptOut(keptOut)
	return context.Cause(ctx)
}

// listBeside lists files in their own folders too. A checkout takes back what purser adds to an ignore file that git tracks.
func (p *plan) listBeside(entries map[string][]string, names []string) {
	for _, name := range names {
		dir := path.Dir(name)
		_, wanted := p.Files[join(dir, ignoreName)]
		if dir != "." && !wanted && (p.listing[join(dir, ignoreName)] == nil || p.isIgnoreFile(join(dir, ignoreName))) {
			entries[dir] = append(entries[dir], name)
		}
	}
}

// homeOf returns the innermost folder around name that needs its own ignore file, or "" for compiled/.
func (p *plan) homeOf(name string) string {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if p.listing[dir+"/.git"] != nil || p.reincludes(dir) {
			return dir
		}
	}
	return ""
}

// askGit returns the files that git tracks, and those that it would add but for an ignore file of ours.
// shared is true if it tracks the ignore file.
func (p *plan) askGit(ctx context.Context, home string, names []string) (tracked, exposed []string, shared bool) {
	if len(names) == 0 {
		return nil, nil, false
	}
	dir, inGit := worktree.Find(files.Resolve(p.path(home)))
	if !inGit {
		return nil, nil, false
	}
	ignore, relative := p.readIgnoreFile(home), make([]string, len(names))
	for i, name := range names {
		relative[i] = ignore.relative(name)
	}
	index, err := dir.Tracked(ctx)
	if err != nil {
		p.notes = append(p.notes, diag.Warningf(diag.Pos{}, "git cannot tell which files it tracks, so any that exists already counts as tracked").
			WithDetail(strings.TrimSpace(err.Error()+"\n"+diag.All(err)[0].Detail)))
	}
	var ignored map[string]bool
	if home == "" || !p.reincludes(home) { // else git's answer may not hold once that file is written
		ignored = dir.IgnoredFromOutside(ctx, relative)
	}
	for i, name := range names {
		unknown := err != nil && p.listing[name] != nil && !slices.Contains(ignore.listed, name)
		if index[relative[i]] || unknown {
			tracked = append(tracked, name)
		}
		if !index[relative[i]] && !ignored[relative[i]] {
			exposed = append(exposed, name)
		}
	}
	return tracked, exposed, index[ignoreName]
}

// PublishedSecrets returns the secret files that earlier runs published, and the variables that made any so.
func (p Publication) PublishedSecrets() (names, variables []string) {
	known := &plan{Publication: p, ledger: p.readLedger()}
	if len(known.ledger.Revealed) == 0 {
		return nil, nil
	}
	listing, _ := List(p.Dir, []string{""}) // publishing reports a failure
	for name, info := range listing {
		if info.Mode().IsRegular() && info.Mode()&OthersRead == 0 && known.ledger.wasRevealed(known.shown(name)) {
			names = append(names, name)
		}
	}
	return names, known.ledger.Variables
}

func (p *plan) trackedSecrets(names []string) error {
	lines, fromEnv := make([]string, len(names)), false
	for i, name := range names {
		file, secret := p.Files[name], "a revealed secret"
		if len(file.Variables) > 0 {
			secret, fromEnv = "the secret value of "+strings.Join(file.Variables, " and "), true
		}
		lines[i] = "git tracks " + Compiled + "/" + file.Shown() + ", which would hold " + secret
	}
	hint := "untrack the file with `git rm --cached`, or compile with --no-reveal; to write it anyway, pass --reveal on the command line"
	if fromEnv {
		hint = "untrack the file with `git rm --cached`; or in .kapitan, under compile, list the ref in secret-env to keep it a tag, " +
			"or in public-env if it is no secret; or, to write it anyway, pass --reveal-env or --strict-env on the command line"
	}
	return diag.Newf("%s", lines[0]).WithDetail(ListOf(lines[1:])).WithHint(hint)
}

func (p *plan) noteKeptOut(names []string) {
	shown := make([]string, len(names))
	for i, name := range names {
		shown[i] = Compiled + "/" + p.Files[name].Shown()
	}
	switch {
	case len(names) == 1:
		p.notes = append(p.notes, diag.Notef(diag.Pos{}, "%s holds a secret, so a .gitignore keeps it out of git", shown[0]))
	case len(names) > 1:
		p.notes = append(p.notes, diag.Notef(diag.Pos{}, "%d files hold secrets, so a .gitignore keeps them out of git", len(names)).WithDetail(ListOf(shown)))
	}
}
