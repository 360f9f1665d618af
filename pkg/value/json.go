package value

import (
	"encoding/json"
	"strings"
)

// MarshalJSON writes v with its keys in their order. Keys, dates and timestamps become strings, and a
// binary value its base64. An integer keeps all its digits. NaN and the infinities are errors.
func (v Value) MarshalJSON() ([]byte, error) { return v.appendJSON(nil) }

// Decode stores v in what into points to, by the rules of json.Unmarshal.
func (v Value) Decode(into any) error {
	text, err := v.MarshalJSON()
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

func (v Value) appendJSON(dst []byte) ([]byte, error) {
	switch v.kind {
	case Null:
		return append(dst, "null"...), nil
	case Int:
		return append(dst, v.Digits()...), nil
	case Bool:
		return appendMarshalled(dst, v.Bool())
	case Float:
		return appendMarshalled(dst, v.Float())
	case Bytes:
		return appendMarshalled(dst, []byte(v.text))
	case List:
		return appendAll(dst, "[]", v.Items(), Value.appendJSON)
	case Map:
		return appendAll(dst, "{}", v.Entries(), Entry.appendJSON)
	}
	return appendMarshalled(dst, v.text)
}

func (e Entry) appendJSON(dst []byte) ([]byte, error) {
	key, err := e.Key.MarshalJSON()
	if err == nil && !strings.HasPrefix(string(key), `"`) {
		key, err = json.Marshal(string(key))
	}
	if err != nil {
		return nil, err
	}
	return e.Value.appendJSON(append(append(dst, key...), ':'))
}

func appendAll[T any](dst []byte, brackets string, all []T, appendOne func(T, []byte) ([]byte, error)) (_ []byte, err error) {
	dst = append(dst, brackets[0])
	for i, one := range all {
		if i > 0 {
			dst = append(dst, ',')
		}
		if dst, err = appendOne(one, dst); err != nil {
			return nil, err
		}
	}
	return append(dst, brackets[1]), nil
}

func appendMarshalled[T bool | float64 | string | []byte](dst []byte, scalar T) ([]byte, error) {
	text, err := json.Marshal(scalar)
	return append(dst, text...), err
}
