package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	_ "embed" // for trial.tpl
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
)

//go:embed trial.tpl
var trialTemplates string

// A reach says how far the copy of a chart differs from it. Each includes those before it.
type reach uint8

const (
	nowhere     reach = iota // the chart itself is rendered
	noSchemas                // a copy without its schemas
	inTemplates              // the calls below templates/ are replaced
	everywhere               // so are those of other files and of values, which the chart may give to tpl
)

const copyFolder = "chart"

// useCopy makes later renders use a copy of the chart, if there can be one. Its schemas are left out, since they may refuse a stand-in.
func (c *chart) useCopy(r reach) {
	if c.reach, c.copy = nowhere, nil; r == nowhere {
		return
	}
	copies := []input.File{{Name: copyFolder + "/templates/_purser.tpl", Data: []byte(trialTemplates)}}
	err := files.Walk(c.host, c.source, func(entry files.Entry) error {
		if entry.Info.IsDir() && path.Base(entry.Name) == ".git" {
			return fs.SkipDir
		}
		if entry.Info.IsDir() || isSchema(entry.Name) {
			return nil
		}
		data, err := c.host.ReadFile(entry.Path)
		copies = append(copies, input.File{Name: copyFolder + "/" + entry.Name, Data: r.rewrite(entry.Name, data)})
		return err
	})
	if err == nil { // helm passes over more than a walk does
		c.reach, c.copy = r, copies
	}
}

func isSchema(name string) bool { return path.Base(name) == "values.schema.json" }

func (r reach) rewrite(name string, data []byte) []byte {
	switch {
	case strings.HasSuffix(name, ".tgz"):
		if archive, err := r.rewriteArchive(data); err == nil {
			return archive
		}
	case r >= inTemplates && strings.Contains("/"+name, "/templates/"), r == everywhere && mayBeTemplate(name) && path.Base(name) != "values.yaml":
		return []byte(rewriteCalls(string(data)))
	}
	return data
}

func (r reach) rewriteArchive(data []byte) ([]byte, error) {
	var result bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&result, gzip.BestSpeed) // the level is valid
	archive := tar.NewWriter(zipped)
	err := eachInArchive(data, func(name string, content []byte) error {
		if isSchema(name) {
			return nil
		}
		content = r.rewrite(name, content)
		if err := archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(content)), Mode: 0o600}); err != nil {
			return err
		}
		_, err := archive.Write(content)
		return err
	})
	err = errors.Join(err, archive.Close(), zipped.Close())
	return result.Bytes(), err
}

// eachInArchive visits the files of a packed chart.
func eachInArchive(data []byte, visit func(name string, content []byte) error) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return err
	}
	const helmsLimit = 100 << 20
	for archive := tar.NewReader(io.LimitReader(unzipped, helmsLimit)); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && header.Typeflag == tar.TypeReg {
			content, _ := io.ReadAll(archive) // Next fails too
			err = visit(header.Name, content)
		}
		if err != nil {
			return err
		}
	}
}
