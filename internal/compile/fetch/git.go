package fetch

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/compile/fetch/lockfile"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
)

// A checkout is one commit of a repository, with at least the folders that its items need.
type checkout struct {
	dir, commit string
	url         string   // without its login
	env         []string // added to git's
	limits      limits
}

// checkOut asks for the one commit. Where that cannot be done, as for a short hash or an old server, it clones.
func (f *Fetcher) checkOut(ctx context.Context, group []*item, dir string) (source, error) {
	it := group[0]
	if _, _, query := splitURL(it.url); slices.ContainsFunc(strings.Split(query, "&"), credentialParameter().MatchString) {
		return nil, diag.Newf("git would show the token in its URL's query to every user of this machine").
			WithHint("write it as https://USER:TOKEN@HOST/…, or leave it to a credential helper")
	}
	c := &checkout{dir: filepath.Join(dir, "shallow"), url: withoutLogin(it.url), env: gitEnv(it.url), limits: f.limits}
	if local := files.Abs(f.Dir, c.url); !remoteSource.MatchString(c.url) {
		c.url = local
	}
	err := c.fetchCommit(ctx, group)
	if _, passing := mayPass(err); err == nil || passing || ctx.Err() != nil {
		return c, err
	}
	c.dir = filepath.Join(dir, "full")
	if err := c.clone(ctx, it); err != nil {
		return nil, err
	}
	return c, c.fillWorkTree(ctx, it)
}

var (
	remoteSource = regexp.MustCompile(`^[^/\\]{2,}:`)
	plainRef     = regexp.MustCompile(`^\w[^:*]*$`) // no option and no refspec
)

func (c *checkout) fetchCommit(ctx context.Context, group []*item) error {
	it := group[0]
	ref := cmp.Or(it.want.Resolved, it.Ref, "HEAD")
	if !plainRef.MatchString(ref) {
		return fmt.Errorf("%q cannot be fetched alone", ref)
	}
	sparse := !it.Submodules && !slices.ContainsFunc(group, func(it *item) bool { return it.Subdir == "" || it.Subdir == "." })
	fetch := []string{"fetch", "--quiet", "--no-tags", "--depth=1"}
	if sparse {
		fetch = append(fetch, "--filter=blob:none")
	}
	err := os.Mkdir(c.dir, 0o700)
	for _, args := range [][]string{{"init", "--quiet"}, {"remote", "add", "origin", "--", c.url}, append(fetch, "origin", ref)} {
		if err == nil {
			_, err = c.git(ctx, args...)
		}
	}
	if err == nil {
		c.commit, err = c.git(ctx, "rev-parse", "--verify", "FETCH_HEAD^{commit}")
	}
	if err == nil && sparse {
		err = c.narrow(ctx, group)
	}
	if err != nil {
		return err
	}
	return c.fillWorkTree(ctx, it, "--depth=1")
}

// narrow limits the work tree to the items' folders, unless one is missing, or has a link that may lead elsewhere.
func (c *checkout) narrow(ctx context.Context, group []*item) error {
	var folders []string
	for _, it := range group {
		listing, err := c.git(ctx, "ls-tree", "-r", c.commit+":"+it.Subdir)
		if err != nil || strings.Contains("\n"+listing, "\n120000 ") || strings.ContainsAny(it.Subdir, `*?[\`) {
			return nil //nolint:nilerr // the whole tree serves as well
		}
		folders = append(folders, it.Subdir)
	}
	if _, err := c.git(ctx, append([]string{"sparse-checkout", "set", "--cone", "--"}, folders...)...); err != nil {
		return context.Cause(ctx) // an old git checks out everything
	}
	return nil
}

// clone finds the commit that git checkout would: a tag, a commit or one of the remote's branches, or else any of its refs.
func (c *checkout) clone(ctx context.Context, it *item) (err error) {
	if err := os.Mkdir(c.dir, 0o700); err != nil {
		return err
	}
	if _, err := c.git(ctx, "clone", "--quiet", "--no-checkout", "--origin=origin", "--", c.url, "."); err != nil {
		return err
	}
	ref := cmp.Or(it.want.Resolved, it.Ref, "HEAD")
	names := []string{ref, "origin/" + ref}
	if plainRef.MatchString(it.Ref) {
		if _, err := c.git(ctx, "fetch", "--quiet", "origin", it.Ref); err == nil && ref == it.Ref {
			names = append(names, "FETCH_HEAD")
		}
	}
	for _, name := range names {
		if c.commit, err = c.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}"); err == nil {
			return nil
		}
	}
	switch ref {
	case it.want.Resolved:
		return notAsLocked("it no longer has the commit " + ref)
	case "HEAD":
		return it.errorAt("source", "it has no default branch").WithHint("set ref to a branch, tag or commit")
	}
	listed, _ := c.git(ctx, "for-each-ref", "--format=%(refname:lstrip=2)") // only for the hint
	known := strings.Fields(strings.ReplaceAll(listed, "origin/", ""))
	return it.errorAt("ref", "it has no branch, tag or commit %q", ref).WithHint(suggest.Hint(ref, known))
}

func (c *checkout) fillWorkTree(ctx context.Context, it *item, submoduleOptions ...string) error {
	_, err := c.git(ctx, "checkout", "--quiet", "--force", "--detach", c.commit)
	if err == nil && it.Submodules {
		_, err = c.git(ctx, append([]string{"submodule", "--quiet", "update", "--init"}, submoduleOptions...)...)
	}
	return err
}

func (c *checkout) resolution() lockfile.Resolution { return lockfile.Resolution{Resolved: c.commit} }

func (c *checkout) payload(_ context.Context, it *item, _ string) (*payload, error) {
	p, err := folderPayload(c.dir, it, selection{"subdir", it.Subdir}, c.limits)
	if err != nil {
		return nil, err
	}
	if pointers := p.startingWith("version https://git-lfs.github.com/spec/"); len(pointers) > 0 {
		it.warnings = append(it.warnings, it.warningf("%s gets Git LFS pointers in place of files", it.OutputPath).
			WithDetail(listFiles(pointers)).WithHint("install Git LFS, run `git lfs install`, and then `purser compile --force-fetch`"))
	}
	return p, nil
}

func (c *checkout) git(ctx context.Context, args ...string) (string, error) {
	command := proc.Git(c.dir, args...)
	command.Env, command.Prompts = append(command.Env, c.env...), proc.Attended()
	output, err := proc.Run(ctx, command)
	return strings.TrimSpace(string(output)), err
}

// gitEnv hands git a source's login through a helper for that host alone, since anyone can read a program's arguments.
func gitEnv(source string) (env []string) {
	if !proc.Attended() {
		env = append(env, "GIT_TERMINAL_PROMPT=0")
	}
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	set := func(key, value string) {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value))
		count++
	}
	// The lock's digests hold on every machine.
	set("core.autocrlf", "false")
	set("core.eol", "lf")
	if l, ok := loginOf(source); ok {
		scope := "credential." + l.origin
		env = append(env, "PURSER_GIT_PASSWORD="+l.password)
		set(scope+".username", l.user)
		if l.password != "" {
			set(scope+".helper", "") // no other helper answers, or stores it
		}
		// A user alone may be a token, or someone who would rather be asked.
		const shortestToken = 20
		if l.password != "" || len(l.user) >= shortestToken || !proc.Attended() {
			set(scope+".helper", `!f() { test "$1" != get || printf 'password=%s\n' "$PURSER_GIT_PASSWORD"; }; f`)
		}
	}
	return append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(count))
}
