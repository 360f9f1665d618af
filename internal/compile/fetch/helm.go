package fetch

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/purser-dev/purser/internal/compile/fetch/lockfile"
	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/pkg/diag"
)

// A pulledChart is the folder in which a chart's archive is unpacked.
type pulledChart struct {
	dir      string
	resolved lockfile.Resolution
	limits   limits
}

func (f *Fetcher) pullChart(ctx context.Context, it *item, dir string) (source, error) {
	// A chart that is there already stays, if the inventory names no version.
	version := cmp.Or(it.want.ChartVersion, it.Version)
	if version == "" && !it.force && len(it.previous) == 0 {
		version = chartVersion(it.output)
	}
	archive, err := f.pullArchive(ctx, it, version, dir)
	if err != nil {
		return nil, err
	}
	chart := pulledChart{dir: filepath.Join(dir, "unpacked"), limits: f.limits}
	if err := os.Mkdir(chart.dir, 0o700); err != nil {
		return nil, err
	}
	u, err := newUnpacker(chart.dir, f.limits)
	if err != nil {
		return nil, err
	}
	defer u.root.Close()
	err = u.tar(ctx, archive)
	chart.resolved = lockfile.Resolution{Resolved: "sha256:" + digestOfFile(archive), ChartVersion: chartVersion(filepath.Join(chart.dir, it.ChartName))}
	return chart, err
}

func (f *Fetcher) pullArchive(ctx context.Context, it *item, version, dir string) (path string, err error) {
	helm := func(label string, args ...string) error {
		command, err := proc.Helm(it.helmPath)
		if err == nil {
			command.Args, command.Label, command.Dir = args, label, f.Dir
			_, err = proc.Run(ctx, command)
		}
		return err
	}
	destination := filepath.Join(dir, "archive")
	args, err := chartArguments(it, dir, helm)
	if version != "" {
		args = append([]string{"--version", version}, args...)
	}
	if err = errors.Join(err, os.Mkdir(destination, 0o700)); err != nil {
		return "", err
	}
	if err := helm("helm pull", append([]string{"pull", "--destination", destination}, args...)...); err != nil {
		if strings.HasPrefix(it.Source, "oci://") && !strings.Contains(it.Source, "/"+it.ChartName) {
			return "", diag.All(err)[0].WithHint("an oci:// source is the chart's own URL, such as " + strings.TrimSuffix(it.Source, "/") + "/" + it.ChartName)
		}
		return "", err
	}
	pulled, err := os.ReadDir(destination)
	if err != nil || len(pulled) != 1 {
		return "", errors.New("helm pull left no archive")
	}
	return filepath.Join(destination, pulled[0].Name()), nil
}

// chartArguments names the chart to helm. Credentials go into a private file, since anyone can read a program's arguments.
func chartArguments(it *item, dir string, helm func(label string, args ...string) error) (args []string, err error) {
	if it.skipVerify {
		args = append(args, "--insecure-skip-tls-verify")
	}
	if it.caFile != "" {
		args = append(args, "--ca-file", it.caFile)
	}
	config := filepath.Join(dir, "logins.json")
	l, hasLogin := loginOf(it.url)
	switch {
	case strings.HasPrefix(it.url, "oci://"):
		if it.insecure {
			args = append(args, "--plain-http")
		}
		if hasLogin {
			auth := map[string]string{"auth": base64.StdEncoding.EncodeToString([]byte(l.user + ":" + l.password))}
			err = writeJSON(config, map[string]any{"auths": map[string]any{strings.TrimPrefix(l.origin, "oci://"): auth}})
			args = append(args, "--registry-config", config)
		}
		return append(args, it.Source), err
	case it.url == it.Source:
		return append(args, "--repo", it.Source, "--", it.ChartName), nil
	}
	repository := map[string]any{"name": "source", "url": it.url, "caFile": it.caFile, "insecure_skip_tls_verify": it.skipVerify}
	if l.password != "" {
		repository["url"], repository["username"], repository["password"] = withoutLogin(it.url), l.user, l.password
	}
	own := []string{"--repository-config", config, "--repository-cache", filepath.Join(dir, "index")}
	if err = writeJSON(config, map[string]any{"repositories": []any{repository}}); err == nil {
		err = helm("helm repo update", append([]string{"repo", "update"}, own...)...)
	}
	return append(append(args, own...), "source/"+it.ChartName), err
}

func writeJSON(path string, content any) error {
	text, err := json.Marshal(content)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}

// chartVersion returns "" unless dir is a chart.
func chartVersion(dir string) string {
	var chart struct{ Version string }
	if text, err := os.ReadFile(filepath.Join(dir, "Chart.yaml")); err != nil || yaml.Unmarshal(text, &chart) != nil {
		return ""
	}
	return chart.Version
}

// holdsOtherChart reports whether an item's folder has a chart of another version than the entry's.
func holdsOtherChart(it *item, entry *lockfile.Entry) bool {
	if entry.ChartVersion == "" {
		return false
	}
	version := chartVersion(it.output)
	return version != "" && version != entry.ChartVersion
}

func (c pulledChart) resolution() lockfile.Resolution { return c.resolved }

func (c pulledChart) payload(_ context.Context, it *item, _ string) (*payload, error) {
	return folderPayload(c.dir, it, selection{"chart_name", it.ChartName}, c.limits)
}

// findUnlockedChart learns the files of another version that is there and that no lock lists, by pulling it too.
// Two versions of a chart must not be mixed, and the user's own files must stay.
func (f *Fetcher) findUnlockedChart(ctx context.Context, it *item, temp string) error {
	version := chartVersion(it.output)
	if version == "" || version == it.got.ChartVersion || len(it.previous) > 0 {
		return nil
	}
	old := &item{Pin: it.Pin, access: it.access, entry: it.entry, want: lockfile.Resolution{ChartVersion: version}}
	err := f.retry(ctx, temp, func(dir string) error {
		from, err := f.pullChart(ctx, old, dir)
		if err != nil {
			return err
		}
		return f.take(ctx, from, old, temp)
	})
	old.payload.close()
	if err != nil {
		return it.errorAt("output_path", "%s holds version %s, whose files cannot be told from your own", it.OutputPath, version).
			WithDetail(diag.All(err)[0].Detail).WithHint("move that folder away, and fetch again")
	}
	it.previous = append(it.previous, &old.got)
	return nil
}
