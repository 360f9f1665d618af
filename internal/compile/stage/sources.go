package stage

import (
	"path/filepath"
	"slices"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/diag"
)

// CheckApart refuses an output folder that holds one of these absolute paths, wherever links lead.
func CheckApart(dir string, sources ...string) error {
	output := files.Resolve(dir)
	for _, source := range sources {
		if _, inside := files.Below(output, files.Resolve(source)); inside {
			return holdsSources(source)
		}
	}
	return nil
}

func holdsSources(example string) error {
	return diag.Newf("the output folder %s/ holds the project's sources, which publishing would delete", Compiled).
		WithDetail("it holds " + example).
		WithHint("give the output a folder of its own: check --output-path, and where compiled/ leads if it is a link")
}

// checkSources refuses to publish among files that the run read and that no target wrote.
func (p *plan) checkSources() error {
	if p.Sources == nil || len(p.changes) == 0 || len(p.listing) == 0 {
		return nil
	}
	output, targets, sources := files.Resolve(p.Dir), setOf(p.Targets), p.Sources()
	slices.Sort(sources)
	folders := map[string]string{}
	for _, source := range sources {
		dir := filepath.Dir(source)
		if folders[dir] == "" {
			folders[dir] = files.Resolve(dir)
		}
		name, inside := files.Below(output, filepath.Join(folders[dir], filepath.Base(source)))
		name = filepath.ToSlash(name)
		if _, wanted := p.Files[name]; !inside || wanted || p.listing[name] == nil || p.keeps(name) {
			continue
		}
		// Under the name compiled/, a target may read another's old output.
		_, asOutput := files.Below(p.Dir, source)
		if !asOutput || !targets.holds(name) && !p.retained[name] && p.covered.holds(name) {
			return holdsSources(p.hide(source))
		}
	}
	return nil
}
