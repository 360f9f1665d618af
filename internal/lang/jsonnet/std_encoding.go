package jsonnet

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"math"
	"strings"
)

func encodingNatives() []native {
	return []native{
		{"md5(s|str:string)", builtIn, digest(md5.New)},
		{"sha1(s|str:string)", builtIn, digest(sha1.New)},
		{"sha256(s|str:string)", builtIn, digest(sha256.New)},
		{"sha512(s|str:string)", builtIn, digest(sha512.New)},
		{"sha3(s|str:string)", builtIn, digest(func() hash.Hash { return sha3.New512() })},
		{"encodeUTF8(str:string)", builtIn, func(c call) val { return c.bytesArray([]byte(c.string(0))) }},
		{"decodeUTF8(arr:array)", builtIn, func(c call) val { return decodedText(bytesOf(c)) }},
		{"base64(~input:string/array)", inGo, stdBase64},
		{"base64DecodeBytes(str:string)", inGo, fromBase64(func(c call, data []byte) val { return c.bytesArray(data) })},
		{"base64Decode(str:string)", inGo, fromBase64(textOfBytes)},
		{"escapeStringJson(str_)", inGo, stdEscapeStringJSON},
		{"manifestJsonEx(value, ~indent:string, ~newline?:string, ~key_val_sep?:string)", inGo, stdManifestJSON},
		{"manifestYamlDoc(value, ~indent_array_in_object?:boolean, ~quote_keys?:boolean)", inGo, stdManifestYAML},
		{"manifestTomlEx(value:object, indent:string)", inGo, stdManifestTOML},
		{"parseJson(str:string)", builtIn, stdParseJSON},
		{"parseYaml(str:string)", builtIn, stdParseYAML},
	}
}

func digest(start func() hash.Hash) func(call) val {
	return func(c call) val {
		h := start()
		h.Write([]byte(c.string(0)))
		return newText(hex.EncodeToString(h.Sum(nil)))
	}
}

func bytesOf(c call) []byte {
	items := c.items(0)
	data := make([]byte, len(items))
	for i := range items {
		n := expect[*number](c, "an item", c.force(nil, &items[i])).is
		if n < 0 || n > math.MaxUint8 || n != math.Floor(n) {
			panic(failf(nil, "an item of std.%s must be a whole number from 0 to 255, not %v", c.signature.name, n))
		}
		data[i] = byte(n)
	}
	return data
}

// stdBase64 takes one byte for each character in C++. go-jsonnet takes the same characters, but as UTF-8.
func stdBase64(c call) val {
	t, ok := c.arg(0).(*text)
	if !ok {
		return newText(base64.StdEncoding.EncodeToString(bytesOf(c)))
	}
	data := make([]byte, 0, t.size())
	for _, r := range t.String() {
		if r > math.MaxUint8 {
			panic(failf(nil, "std.base64 cannot encode a character above U+00FF").withHint("write std.base64(std.encodeUTF8(text))"))
		}
		data = append(data, byte(r))
	}
	if c.Mode == Go {
		data = []byte(t.String())
	}
	return newText(base64.StdEncoding.EncodeToString(data))
}

// fromBase64 leaves odd input to the library in C++, which takes padding anywhere and no line ends.
func fromBase64(result func(call, []byte) val) func(call) val {
	return func(c call) val {
		s := c.string(0)
		data, err := base64.StdEncoding.DecodeString(s)
		if c.Mode == CPP && len(s)%4 == 0 && (err != nil || strings.ContainsAny(s, "\r\n")) {
			return nil
		}
		if err != nil || len(s)%4 != 0 {
			panic(failf(nil, "%s is not base64", c.describe(0)))
		}
		return result(c, data)
	}
}

func textOfBytes(c call, data []byte) val {
	if c.Mode == Go {
		return decodedText(data)
	}
	characters := make([]rune, len(data))
	for i, b := range data {
		characters[i] = rune(b)
	}
	return newText(string(characters))
}

func stdEscapeStringJSON(c call) val {
	return c.written(appendQuoted(c.buffer(), c.toText(nil, c.arg(0)).String(), false))
}

func stdManifestJSON(c call) val {
	if c.Mode == CPP && (filledKind(c.arg(0)) == 0 || !c.accepts(true)) {
		return nil // C++ may not read the options, and takes odd ones
	}
	layout := jsonLayout{indent: c.string(1), newline: "\n", comma: ",", colon: ": ", manifest: true}
	if c.given(2) {
		layout.newline = c.string(2)
	}
	if c.given(3) {
		layout.colon = c.string(3)
	}
	return c.written((&walk{evaluation: c.evaluation}).json(c.arg(0), layout))
}

func stdManifestYAML(c call) val {
	y := yamlWriter{
		walk:         walk{evaluation: c.evaluation},
		out:          c.buffer(),
		indentArrays: func() bool { return c.given(1) && c.boolean(1) },
		quoteKeys:    func() bool { return !c.given(2) || c.boolean(2) },
	}
	y.value(c.arg(0), 0)
	return c.written(y.whole(y.out))
}

func stdManifestTOML(c call) val {
	t := tomlWriter{walk: walk{evaluation: c.evaluation}, indent: c.string(1), out: c.buffer()}
	t.table(c.object(0), "", "")
	return c.written(t.whole(t.out))
}
