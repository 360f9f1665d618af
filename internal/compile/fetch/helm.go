package fetch

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/purser-dev/purser/internal/proc"
)

// A pulledChart is the folder in which helm has unpacked a chart.
type pulledChart struct {
	dir    string
	limits limits
}

func (f *fetcher) pullChart(ctx context.Context, it *item, dir string) (source, error) {
	command, err := proc.Helm(it.text("helm_path"))
	if err != nil {
		return nil, err
	}
	destination := filepath.Join(dir, "charts")
	args := []string{"pull", "--destination", destination, "--untar"}
	if version := it.text("version"); version != "" {
		args = append(args, "--version", version)
	}
	switch chart := it.text("chart_name"); {
	case strings.HasPrefix(it.source, "oci://"):
		args = append(args, it.source)
	case strings.HasPrefix(chart, "-"):
		args = append(args, "--repo", it.source, "--", chart)
	default:
		args = append(args, "--repo", it.source, chart)
	}
	command.Args, command.Label, command.Dir = args, "helm pull", f.Dir
	_, err = proc.Run(ctx, command)
	return pulledChart{destination, f.limits}, err
}

func (c pulledChart) payload(_ context.Context, it *item, _ string) (*payload, error) {
	return folderPayload(c.dir, it, "chart_name", c.limits)
}
