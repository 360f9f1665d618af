package host

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"strconv"
	"sync"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/value"
)

const (
	// A container with this many members gets a digest of its own, which targets that share it work out once.
	largeContainer = 256
	// The last few are remembered, if each is under this size: remembering one keeps it in memory.
	remembered, rememberedBytes = 16, 1 << 20
	// About what a value takes in memory, without its text.
	valueBytes = 48
)

var digestBuffers = sync.Pool{New: func() any { return new([]byte) }}

// DigestOf stands for a value's content, key order and spellings, but not for its positions.
func DigestOf(v value.Value) files.Digest { return (&digester{}).digest(&v) }

func digestWithPositions(v value.Value) files.Digest { return (&digester{positions: true}).digest(&v) }

// Digests is DigestOf for many documents that may share large parts. It is safe for concurrent use.
type Digests struct {
	mu     sync.Mutex
	recent [remembered]digested
	next   int
}

type digested struct {
	container value.Value
	digest    files.Digest
}

// Of also returns about how many bytes of memory the document alone holds.
func (all *Digests) Of(document value.Value) (digest files.Digest, size int) {
	d := digester{shared: all}
	return d.digest(&document), d.size
}

func (all *Digests) find(container value.Value) (files.Digest, bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for i := range all.recent {
		if value.Same(all.recent[i].container, container) {
			return all.recent[i].digest, true
		}
	}
	return files.Digest{}, false
}

func (all *Digests) add(known digested) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.recent[all.next], all.next = known, (all.next+1)%remembered
}

type digester struct {
	positions bool
	shared    *Digests // may be nil
	size      int
}

func (d *digester) digest(v *value.Value) files.Digest {
	buffer := digestBuffers.Get().(*[]byte)
	defer digestBuffers.Put(buffer)
	*buffer = d.appendContent((*buffer)[:0], v)
	return sha256.Sum256(*buffer)
}

func (d *digester) appendValue(b []byte, v *value.Value) []byte {
	if v.Kind() < value.List || v.Len() < largeContainer {
		return d.appendContent(b, v)
	}
	digest := d.digestLarge(v)
	return append(append(b, math.MaxUint8), digest[:]...)
}

func (d *digester) digestLarge(v *value.Value) files.Digest {
	if d.shared == nil {
		return d.digest(v)
	}
	bare, before := v.WithPosOf(value.Value{}), d.size
	digest, known := d.shared.find(bare)
	if !known {
		if digest = d.digest(v); d.size-before < rememberedBytes {
			d.shared.add(digested{bare, digest})
		}
	}
	return digest
}

func (d *digester) appendContent(b []byte, v *value.Value) []byte {
	d.size += valueBytes
	if d.positions {
		pos := v.Pos()
		b = binary.AppendUvarint(binary.AppendUvarint(appendText(b, pos.File), uint64(pos.Line)), uint64(pos.Column))
	}
	b = append(b, byte(v.Kind()))
	switch v.Kind() {
	case value.List:
		items := v.Items()
		b = binary.AppendUvarint(b, uint64(len(items)))
		for i := range items {
			b = d.appendValue(b, &items[i])
		}
		return b
	case value.Map:
		entries := v.Entries()
		b = binary.AppendUvarint(b, uint64(len(entries)))
		for i := range entries {
			b = d.appendValue(d.appendValue(b, &entries[i].Key), &entries[i].Value)
		}
		return b
	case value.Bool:
		b = strconv.AppendBool(b, v.Bool())
	case value.Int:
		b = appendText(b, v.Digits())
	case value.Float:
		b = binary.LittleEndian.AppendUint64(b, math.Float64bits(v.Float()))
	}
	d.size += len(v.Text())
	return appendText(b, v.Text()+v.Spelling())
}

func appendText(b []byte, text string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(text))), text...)
}
