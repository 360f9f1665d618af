package bridge

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/value"
)

// What JSON lacks travels as {tagKey: [kind, content]}. wire.py is the other half.
const tagKey = "\x00"

type encoder struct {
	markBare bool // see Answer.KeepBare
}

// encode returns the line for a message.
func (enc encoder) encode(message value.Value) ([]byte, error) {
	line, err := codec.AppendJSON(nil, codec.JSONStyle{OneLine: true, KeepOrder: true}, enc.tag(message))
	return append(line, '\n'), err
}

func decode(line []byte) (value.Value, error) {
	message, err := codec.ReadJSON(line, codec.ReadOptions{Private: true})
	if err == nil {
		message, err = untag(message)
	}
	if err != nil {
		// The diagnostic's position is in the line, which means nothing to the user.
		return value.Value{}, errors.New("cannot read what Python sent: " + err.Error())
	}
	return message, nil
}

func tagged(kind string, content value.Value) value.Value {
	return value.NewMap(value.Field(tagKey, value.NewList(value.NewString(kind), content)))
}

func (enc encoder) tag(v value.Value) value.Value {
	switch v.Kind() {
	case value.String:
		if enc.markBare && v.Style() == value.Bare && codec.NeedsQuotes(v.Text()) {
			return tagged("bare", v)
		}
	case value.Float:
		if f := v.Float(); math.IsInf(f, 0) || math.IsNaN(f) {
			return tagged("float", value.NewString(pyfmt.Float(f)))
		}
	case value.Bytes:
		return tagged("bytes", value.NewString(hex.EncodeToString([]byte(v.Text()))))
	case value.Date:
		return tagged("date", value.NewString(v.Text()))
	case value.Timestamp:
		return tagged("timestamp", value.NewString(v.Text()))
	case value.List:
		items := make([]value.Value, v.Len())
		for i, item := range v.Items() {
			items[i] = enc.tag(item)
		}
		return value.NewList(items...)
	case value.Map:
		return enc.tagEntries(v.Entries())
	}
	return v
}

func (enc encoder) tagEntries(entries []value.Entry) value.Value {
	unfitForJSON := func(e value.Entry) bool { return e.Key.Kind() != value.String || e.Key.Text() == tagKey }
	if slices.ContainsFunc(entries, unfitForJSON) {
		pairs := make([]value.Value, len(entries))
		for i, e := range entries {
			pairs[i] = value.NewList(enc.tag(e.Key), enc.tag(e.Value))
		}
		return tagged("pairs", value.NewList(pairs...))
	}
	entries = slices.Clone(entries)
	for i := range entries {
		entries[i].Value = enc.tag(entries[i].Value)
	}
	return value.NewMap(entries...)
}

// untag also drops positions and spellings, which describe the line and not the user's files.
func untag(v value.Value) (value.Value, error) {
	var err error
	switch v.Kind() {
	case value.List:
		items := make([]value.Value, v.Len())
		for i, item := range v.Items() {
			if items[i], err = untag(item); err != nil {
				return v, err
			}
		}
		return value.NewList(items...), nil
	case value.Map:
		if special := v.Get(tagKey).Items(); len(special) == 2 {
			return untagSpecial(special[0].Text(), special[1])
		}
		entries := make([]value.Entry, v.Len())
		for i, e := range v.Entries() {
			entries[i].Key = value.NewString(e.Key.Text())
			if entries[i].Value, err = untag(e.Value); err != nil {
				return v, err
			}
		}
		return value.NewMap(entries...), nil
	}
	return v.WithPosOf(value.Value{}).WithSpelling("").WithStyle(value.AnyStyle), nil
}

func untagSpecial(kind string, content value.Value) (value.Value, error) {
	switch kind {
	case "float":
		f, err := strconv.ParseFloat(content.Text(), 64)
		return value.NewFloat(f), err
	case "bytes":
		data, err := hex.DecodeString(content.Text())
		return value.NewBytes(data), err
	case "bare":
		return value.NewString(content.Text()).WithStyle(value.Bare), nil
	case "date":
		return value.NewDate(content.Text()), nil
	case "timestamp":
		return value.NewTimestamp(content.Text()), nil
	case "pairs":
		pairs, err := untag(content)
		var entries []value.Entry
		for _, pair := range pairs.Items() {
			entries = append(entries, value.Entry{Key: Item(pair, 0), Value: Item(pair, 1)})
		}
		return value.NewMap(entries...), err
	}
	return content, fmt.Errorf("unknown kind %q", kind)
}

// Item returns an item of a list, or null.
func Item(list value.Value, index int) value.Value {
	if items := list.Items(); index < len(items) {
		return items[index]
	}
	return value.Value{}
}
