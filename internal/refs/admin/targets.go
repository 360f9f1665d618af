package admin

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

// A remedy is what a check does about the refs that it looks at.
type remedy uint8

const (
	reportMismatches remedy = iota
	mendMismatches
	resealAll
)

// ValidateTargets compares each encrypted ref with the settings of the targets that use it. A mismatch is an error.
func (a Admin) ValidateTargets(ctx context.Context) (*refs.Report, error) {
	return a.begin(false).checkAll(ctx, reportMismatches)
}

// UpdateTargets encrypts again the refs that ValidateTargets would refuse. One file's failure does not stop the others.
func (a Admin) UpdateTargets(ctx context.Context, o refs.UpdateTargetsOptions) (*refs.Report, error) {
	if o.Force {
		return a.begin(o.DryRun).checkAll(ctx, resealAll)
	}
	return a.begin(o.DryRun).checkAll(ctx, mendMismatches)
}

func (r *run) checkAll(ctx context.Context, remedy remedy) (*refs.Report, error) {
	u, err := r.survey(ctx)
	r.warn(u.gaps...)
	paths, listErr := r.filesToCheck(u)
	failures := []error{err, listErr}
	var skipped []string
	for _, path := range paths {
		if ctx.Err() != nil {
			failures = append(failures, ctx.Err())
			break
		}
		switch err := r.check(ctx, u, reftypes.ID{Path: path}, remedy); {
		case errors.Is(err, errNoSettings):
			skipped = append(skipped, r.folder.Display(path))
		default:
			failures = append(failures, err)
		}
	}
	if len(skipped) > 0 && u.broken {
		failures = append(failures, diag.Newf("these encrypted refs were not checked, and a target that fails may use them:").
			WithDetail(strings.Join(skipped, "\n")).WithHint("mend that target, and run the command again"))
	} else if len(skipped) > 0 {
		r.warn(diag.Warningf(diag.Pos{}, "these encrypted refs were not checked, since no target with keys uses them:").
			WithDetail(strings.Join(skipped, "\n")).WithHint("give one new keys with --update, or delete the unused with --prune"))
	}
	r.warnOfExposure(u)
	return r.report, errors.Join(append(failures, r.restamp(ctx))...)
}

// filesToCheck returns each file once, under a path that tags use if there is one, since links give it several.
func (r *run) filesToCheck(u *usage) ([]string, error) {
	var paths []string
	for ref := range u.uses {
		if ref.Store == "" && r.folder.Has(ref.Path) {
			paths = append(paths, ref.Path)
		}
	}
	slices.Sort(paths)
	unused, err := r.unused(u)
	seen := map[string]bool{}
	paths = slices.DeleteFunc(append(paths, unused...), func(path string) bool {
		file, err := r.folder.Resolve(path)
		repeated := err == nil && seen[file]
		seen[file] = true
		return repeated
	})
	slices.Sort(paths)
	return paths, err
}

var errNoSettings = errors.New("no target has settings for the ref")

func (r *run) check(ctx context.Context, u *usage, ref reftypes.ID, remedy remedy) error {
	holders := u.holders(ref)
	file, err := r.folder.Read(ref.Path)
	if err != nil && len(holders) == 0 {
		return nil // it is not a ref
	} else if err != nil {
		return err
	}
	t, err := r.wantedType(u, ref, &file)
	token := t.Name + ":" + ref.Path
	if err != nil {
		return r.at(ref, holders, about("cannot check "+ref.Path, err))
	}
	if owner := u.targets[strings.Split(ref.Path, "/")[0]]; owner != nil && owner.Name != ref.Path && owner.Secrets.IsNull() {
		return diag.Newf("the target %s has refs in %s but no parameters.kapitan.secrets", owner.Name, r.folder.Display(owner.Name)).
			WithHint("add the keys that its refs should be encrypted with")
	}
	if _, rekeys := t.Backend.(refs.Rekeyer); !rekeys && t.Name == file.Type {
		return nil
	}
	settings, mismatch, err := r.compare(ctx, t, ref, file, holders, locationOf(u.uses[ref]))
	if errors.Is(err, errNoSettings) {
		return err
	}
	r.report.Checked++
	switch {
	case err != nil:
		return r.at(ref, holders, about("cannot check "+token, err))
	case mismatch == "" && remedy != resealAll:
		return nil
	case remedy == reportMismatches:
		return r.at(ref, holders, diag.Newf("%s does not match its target's settings: %s", token, mismatch).
			WithHint("purser refs --update-targets encrypts it again"))
	}
	draft := refs.Draft{Path: ref.Path, Settings: settings, Location: locationOf(u.uses[ref])}
	return about("cannot update "+token, r.reseal(ctx, u, t, draft, file, mismatch))
}

// at places err at a ref's file, and names the targets.
func (r *run) at(ref reftypes.ID, targets []*Target, err error) error {
	return diag.Map(err, func(d *diag.Diagnostic) {
		if d.Targets = namesOf(targets); d.Pos.File == "" {
			d.Pos, d.Private = diag.Pos{File: r.folder.Display(ref.Path)}, true
		}
	})
}

// wantedType returns the file's type, unless its tags ask for an encrypting one that cannot read it. It fills in a missing type.
func (r *run) wantedType(u *usage, ref reftypes.ID, file *reffile.File) (reftypes.Type, error) {
	tags := surest(u.uses[ref], isDirect)
	if file.Type == "" && len(tags) > 0 {
		file.Type = tags[0].tag.Type
	}
	file.Type = cmp.Or(file.Type, oldestType)
	own := r.typeNamed(file.Type)
	i := slices.IndexFunc(tags, func(one use) bool { return !canRead(r.typeNamed(one.tag.Type), own) })
	if i < 0 {
		return own, nil
	}
	wanted := r.typeNamed(tags[i].tag.Type)
	if wanted.Secrecy != refs.Encrypted || slices.ContainsFunc(tags, func(one use) bool { return one.tag.Type != wanted.Name }) {
		return own, diag.Newf("type mismatch: it has the type %s, and a tag of the target %s says %s", own.Name, tags[i].target.Name, wanted.Name).
			WithHint("give all its tags one type; purser refs --update TYPE:" + ref.Path + " converts the file")
	}
	return wanted, nil
}

// compare returns the settings that a ref should have, and how it differs from them.
func (r *run) compare(ctx context.Context, t reftypes.Type, ref reftypes.ID, file reffile.File, holders []*Target, location []string) (value.Value, string, error) {
	settings, err := settingsOf(ctx, t, ref, &file, holders)
	if err != nil {
		return settings, "", err
	}
	if settings.IsNull() {
		for _, other := range r.Refs.Registry.Types() {
			if len(withSettings(holders, other.Name)) > 0 {
				return settings, "", diag.Newf("type mismatch: its target has settings for %s, and none for %s", other.Name, t.Name).
					WithHint("write " + other.Name + " in its tags and run purser refs --update-targets, or add parameters.kapitan.secrets." + t.Name)
			}
		}
		if file.Type == t.Name {
			return settings, "", errNoSettings
		}
	}
	if file.Type != t.Name {
		return settings, "type mismatch: it has the type " + file.Type + ", and its tags say " + t.Name, nil
	}
	record := file.Record()
	record.Location = location
	mismatch, err := t.Backend.(refs.Rekeyer).Mismatch(ctx, record, settings)
	return settings, mismatch, err
}

// settingsOf returns the settings that the holders have for a type, or null. file may be nil.
// Settings that are written differently agree if they ask the same of the file.
func settingsOf(ctx context.Context, t reftypes.Type, ref reftypes.ID, file *reffile.File, holders []*Target) (value.Value, error) {
	distinct := withSettings(holders, t.Name)
	if len(distinct) == 0 {
		return value.Value{}, nil
	}
	first := distinct[0].Secrets.Get(t.Name)
	for _, other := range distinct[1:] {
		agree := false
		if rekeyer, ok := t.Backend.(refs.Rekeyer); ok && file != nil && file.Type == t.Name {
			a, errA := rekeyer.Mismatch(ctx, file.Record(), first)
			b, errB := rekeyer.Mismatch(ctx, file.Record(), other.Secrets.Get(t.Name))
			if agree = a == b; errA != nil || errB != nil {
				return first, cmp.Or(errA, errB)
			}
		}
		if !agree {
			return first, diag.Newf("the targets %s and %s use it, and have different %s settings", distinct[0].Name, other.Name, t.Name).
				WithHint("give them the same, or move the ref into a folder named after the target that decides, as in " +
					distinct[0].Name + "/" + ref.Path + "; --update and --rotate take -t TARGET")
		}
	}
	return first, nil
}
