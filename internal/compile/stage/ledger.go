package stage

import (
	"bytes"
	"cmp"
	"encoding/json"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A ledger remembers what compiled/ cannot show of earlier publications. It holds names as they were
// written, and so no value. Without it less is known of old files, and nothing else goes wrong.
type ledger struct {
	Targets   []string // folders, kept only if compiled/ is a link
	Revealed  []uint32 // checksums of the names of the files that hold the value of a ref
	Labels    []string // the names that do
	Variables []string // those whose values made a file secret
	Aliased   []string // the folders that a target of another name wrote
	Unmatched []string // the keys of the inputs that were missing

	text     []byte
	patterns []labelPattern
}

// A labelPattern matches the names that a label could have given, with other values.
type labelPattern struct {
	label string
	names *regexp.Regexp
}

var anyTag = regexp.MustCompile(`\?\{[^}]*\}`)

func (p Publication) readLedger() *ledger {
	l := &ledger{}
	if l.text, _ = os.ReadFile(p.Ledger); json.Unmarshal(l.text, l) != nil {
		return &ledger{}
	}
	return l
}

func (p *plan) writeLedger() {
	untouched := func(names []string) []string { return slices.DeleteFunc(slices.Clone(names), p.covered.holds) }
	l := ledger{Targets: untouched(p.ledger.Targets), Labels: untouched(p.ledger.Labels)}
	l.Aliased = slices.Clone(p.Aliased)
	if !p.covered[""] {
		l.Aliased, l.Variables = append(l.Aliased, p.ledger.Aliased...), slices.Clone(p.ledger.Variables)
		fresh := map[uint32]bool{}
		for _, file := range p.Files {
			fresh[checksum(file.Shown())] = true
		}
		l.Revealed = slices.DeleteFunc(slices.Clone(p.ledger.Revealed), func(sum uint32) bool { return fresh[sum] })
	}
	l.Unmatched = untouched(p.ledger.Unmatched)
	for _, u := range p.Unmatched {
		l.Unmatched = append(l.Unmatched, u.key())
	}
	if isLink(p.Dir) {
		l.Targets = append(l.Targets, p.Targets...)
	}
	for _, file := range p.Files {
		if file.Revealed {
			l.Revealed = append(l.Revealed, checksum(file.Shown()))
		}
		if file.Label != "" {
			l.Labels = append(l.Labels, file.Label)
		}
		l.Variables = append(l.Variables, file.Variables...)
	}
	if len(l.Targets)+len(l.Revealed)+len(l.Labels)+len(l.Aliased)+len(l.Unmatched) == 0 && p.ledger.text == nil || p.Ledger == "" {
		return
	}
	slices.Sort(l.Targets)
	slices.Sort(l.Revealed)
	slices.Sort(l.Labels)
	l.Aliased = slices.Compact(slices.Sorted(slices.Values(l.Aliased)))
	l.Variables = slices.Compact(slices.Sorted(slices.Values(l.Variables)))
	l.Unmatched = slices.Compact(slices.Sorted(slices.Values(l.Unmatched)))
	if text, _ := json.Marshal(l); !bytes.Equal(text, p.ledger.text) && os.MkdirAll(filepath.Dir(p.Ledger), 0o700) == nil {
		_ = os.WriteFile(p.Ledger, text, 0o600)
	}
}

func checksum(name string) uint32 { return crc32.ChecksumIEEE([]byte(name)) }

func (l *ledger) wasRevealed(shown string) bool {
	_, found := slices.BinarySearch(l.Revealed, checksum(shown))
	return found
}

// shown returns a published name without the values that may be in it.
func (p *plan) shown(name string) string {
	if file, wanted := p.Files[name]; wanted {
		return file.Shown()
	}
	if p.ledger.patterns == nil {
		p.ledger.patterns = p.labelPatterns()
	}
	for _, pattern := range p.ledger.patterns {
		if start, _, _ := strings.Cut(pattern.label, "?{"); strings.HasPrefix(name, start) && pattern.names.MatchString(name) {
			return pattern.label
		}
	}
	// A folder that is output has a name that is known to be safe.
	if slash := strings.LastIndexByte(name, '/'); slash > 0 {
		return p.shown(name[:slash]) + p.hide(name[slash:])
	}
	return p.hide(name)
}

// labelPatterns puts the longest, and so the most exact, first.
func (p *plan) labelPatterns() []labelPattern {
	labels := slices.Clone(p.ledger.Labels)
	for _, file := range p.Files {
		if file.Label != "" {
			labels = append(labels, file.Label)
		}
	}
	slices.SortFunc(labels, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	patterns := []labelPattern{}
	for _, label := range slices.Compact(labels) {
		parts := anyTag.Split(strings.ToValidUTF8(label, "?{}"), -1)
		for i, part := range parts {
			parts[i] = regexp.QuoteMeta(part)
		}
		patterns = append(patterns, labelPattern{label, regexp.MustCompile("(?s)^" + strings.Join(parts, ".*") + "(/.*)?$")})
	}
	return patterns
}

func (p Publication) hide(text string) string {
	if p.Hide == nil {
		return text
	}
	return p.Hide(text)
}
