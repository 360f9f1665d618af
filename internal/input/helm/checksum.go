package helm

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/pkg/value"
)

// checksums are what a chart made of stand-ins, to restart pods when a value changes.
type checksums struct {
	files map[string]bool
	// stale has those that would not change, since a tag in them does not, by the text of their field.
	stale map[string]*staleSum
}

type staleSum struct {
	digest string // the part of the text that varies; may be empty
	tags   []string
}

// checksums finds which values each checksum of a trial with all stand-ins is made from.
func (t *trial) checksums(ctx context.Context, standIns []*slot, all outcome) (checksums, error) {
	sums := checksums{map[string]bool{}, map[string]*staleSum{}}
	for _, d := range all.found {
		sums.files[d.file] = true
	}
	for _, s := range t.slotsWith(func(s *slot) bool { return s.Hidden && !s.Changes && len(all.found) > 0 }) {
		o, err := all, error(nil)
		if len(standIns) > 1 {
			if o, err = t.try(ctx, []*slot{s}, (*slot).word); err != nil {
				return sums, err
			}
		}
		inActual, err := t.compare(t.actual, o.probed, []*slot{s}, (*slot).word) // the copy's digests may be others
		if err != nil {
			return sums, err
		}
		for _, d := range inActual {
			if slices.ContainsFunc(o.found, d.isAt) {
				sums.add(d, s.Text)
			}
		}
	}
	return sums, nil
}

func (c checksums) add(d difference, tag string) {
	sum := c.stale[d.first]
	if sum == nil {
		sum = new(staleSum)
		c.stale[d.first] = sum
	}
	for _, run := range digest.FindAllString(d.first, -1) {
		if sum.digest == "" && !strings.Contains(d.second, run) {
			sum.digest = run
		}
	}
	if !slices.Contains(sum.tags, tag) {
		sum.tags = append(sum.tags, tag)
	}
}

// tag puts a tag in place of each stale checksum, which refs --reveal fills in from the values.
func (c checksums) tag(host input.Host, manifests []manifest) []manifest {
	if len(c.stale) == 0 {
		return manifests
	}
	tagged := map[string]string{}
	for text, sum := range c.stale {
		if sum.digest == "" {
			tagged[text] = host.Checksum(fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))), sum.tags)
		} else {
			tagged[text] = strings.Replace(text, sum.digest, host.Checksum(sum.digest, sum.tags), 1)
		}
	}
	for i, m := range manifests {
		manifests[i].documents = replaceScalars(value.NewList(m.documents...), tagged).Items()
	}
	return manifests
}

// replaceScalars also looks behind base64. A digest without letters may have been read as a number.
func replaceScalars(v value.Value, by map[string]string) value.Value {
	switch v.Kind() {
	case value.List:
		items := slices.Clone(v.Items())
		for i := range items {
			items[i] = replaceScalars(items[i], by)
		}
		return value.NewList(items...)
	case value.Map:
		entries := slices.Clone(v.Entries())
		for i := range entries {
			entries[i].Value = replaceScalars(entries[i].Value, by)
		}
		return value.NewMap(entries...)
	}
	if text, found := by[textOfScalar(v)]; found {
		return value.NewString(text)
	}
	if decoded, encoded := codec.DecodeSecretEntry(v); encoded && by[decoded] != "" {
		return value.NewString(base64.StdEncoding.EncodeToString([]byte(by[decoded])))
	}
	return v
}
