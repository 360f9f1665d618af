package cache

import (
	"bytes"
	"encoding/gob"
	"sync"
)

// A coder turns records into gob values and back. A gob stream starts by describing its types, which costs
// ten times what a record does. So each coder has been through that part once, and records are stored without it.
// Another build's record is never trusted, so there is no format version.
type coder struct {
	stream  bytes.Buffer
	encoder *gob.Encoder
	decoder *gob.Decoder
}

// A coder that has failed does not go back.
var coders = sync.Pool{New: func() any {
	c := &coder{}
	c.encoder, c.decoder = gob.NewEncoder(&c.stream), gob.NewDecoder(&c.stream)
	if c.encoder.Encode(&Record{}) == nil {
		_ = c.decoder.Decode(&Record{}) // if this fails, so does every use
	}
	return c
}}

// encode calls use with bytes that last until it returns.
func encode(r *Record, use func([]byte)) {
	c := coders.Get().(*coder)
	if c.stream.Reset(); c.encoder.Encode(r) == nil {
		use(c.stream.Bytes())
		coders.Put(c)
	}
}

// decode returns nil if data is no record.
func decode(data []byte) *Record {
	c, r := coders.Get().(*coder), &Record{}
	c.stream.Reset()
	if c.stream.Write(data); c.decoder.Decode(r) != nil {
		return nil
	}
	coders.Put(c)
	return r
}
