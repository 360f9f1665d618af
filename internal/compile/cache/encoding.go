package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
)

// A record is its gob, then the SHA-256 of that. Another build's record is never trusted, so there is no format version.
func encode(r *Record) []byte {
	var b bytes.Buffer
	if gob.NewEncoder(&b).Encode(r) != nil {
		return nil
	}
	sum := sha256.Sum256(b.Bytes())
	return append(b.Bytes(), sum[:]...)
}

func decode(data []byte) (*Record, bool) {
	end := len(data) - sha256.Size
	if end < 0 || sha256.Sum256(data[:end]) != [sha256.Size]byte(data[end:]) {
		return nil, false
	}
	r := &Record{}
	return r, gob.NewDecoder(bytes.NewReader(data[:end])).Decode(r) == nil
}
