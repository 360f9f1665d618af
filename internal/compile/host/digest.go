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

var digestBuffers = sync.Pool{New: func() any { return new([]byte) }}

// DigestOf stands for a value's content, key order and spellings, but not for its positions.
func DigestOf(v value.Value) files.Digest { return digester{}.digest(&v) }

// DigestWithPositions is like DigestOf, and covers positions too.
func DigestWithPositions(v value.Value) files.Digest { return digester{positions: true}.digest(&v) }

type digester struct{ positions bool }

func (d digester) digest(v *value.Value) files.Digest {
	buffer := digestBuffers.Get().(*[]byte)
	defer digestBuffers.Put(buffer)
	*buffer = d.appendValue((*buffer)[:0], v)
	return sha256.Sum256(*buffer)
}

func (d digester) appendValue(b []byte, v *value.Value) []byte {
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
	return appendText(b, v.Text()+v.Spelling())
}

func appendText(b []byte, text string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(text))), text...)
}
