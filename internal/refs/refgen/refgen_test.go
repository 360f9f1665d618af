package refgen

import (
	"context"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/purser-dev/purser/pkg/diag"
)

func run(t *testing.T, functions string, sources map[string]Secret) (Secret, error) {
	t.Helper()
	chain, err := Parse(functions)
	if err != nil {
		return Secret{}, err
	}
	return chain.Run(t.Context(), sources)
}

func TestResults(t *testing.T) {
	const public = `-----BEGIN PUBLIC KEY-----\n[^-]+-----END PUBLIC KEY-----\n`
	for functions, pattern := range map[string]string{
		"random":                    `[A-Za-z0-9_-]{43}`,
		"random::5":                 `[A-Za-z0-9_-]{5}`,
		"random:int":                `\d{16}`,
		"random:int:":               `\d{16}`,
		"random:loweralpha":         `[a-z]{8}`,
		"random:upperalpha:300":     `[A-Z]{300}`,
		"random:loweralphanum":      `[a-z0-9]{8}`,
		"random:upperalphanum":      `[A-Z0-9]{8}`,
		"random:special":            `[!-~]{8}`,
		"random:special:900:%%é":    `[A-Za-z0-9%]*%[A-Za-z0-9%]*`,
		"randomstr:7":               `[A-Za-z0-9_-]{7}`,
		"loweralphanum":             `[a-z0-9]{8}`,
		"basicauth:ann:pear":        `YW5uOnBlYXI=`,
		"base64|basicauth:a:b":      `WVRwaQ==`,
		"basicauth:ann:pear|sha256": `26c8ce2d6e05b2c79dcd8d05fd791bb14809d3f3389433e67ae804b8e4256952`,
		"rsa:1024|publickey":        public,
		"ed25519|rsapublic":         public,
	} {
		got, err := run(t, functions, nil)
		if err != nil || !regexp.MustCompile(`\A`+pattern+`\z`).MatchString(got.Text) || got.Base64 != strings.Contains(functions, "base64") {
			t.Errorf("%s gives %+v, %v", functions, got, err)
		}
	}
}

func TestBasicAuthInventsWhatIsEmpty(t *testing.T) {
	got, _ := run(t, "basicauth", nil)
	if decoded, _ := base64.StdEncoding.DecodeString(got.Text); !regexp.MustCompile(`^[a-z]{8}:[A-Za-z0-9]{8}$`).Match(decoded) {
		t.Errorf("got %q", decoded)
	}
}

func TestErrorsNameTheFaultAndNoPassword(t *testing.T) {
	for functions, want := range map[string]string{
		"randon":                    `did you mean "random"?`,
		"random:strr":               `did you mean "str"?`,
		"random:str:x":              "whole number",
		"random:str:0":              "whole number",
		"random:str:-4":             "whole number",
		"random:str:99999999999":    "whole number",
		"random:str:4:!":            "takes no list",
		"rsa:512":                   "from 1024",
		"ed25519:1":                 "too many",
		"random|base64:x":           "too many",
		"base64":                    "nothing to encode",
		"sha256:HUNTER2":            "no input",
		"publickey":                 "no input",
		"random|publickey":          "not a private key",
		"reveal":                    "needs the path",
		"reveal:empty|sha256":       "empty",
		"basicauth:u:a:HUNTER2":     "too many",
		"basicauth:u:HUNT|HUNTER2":  "unknown generator function",
		"basicauht:u:HUNTER2|other": `did you mean "basicauth"?`,
	} {
		_, err := run(t, functions, nil)
		if err == nil {
			t.Fatalf("%s succeeds", functions)
		}
		d := diag.All(err)[0]
		if text := d.Message + " " + d.Hint; !strings.Contains(text, want) || strings.Contains(text, "HUNT") {
			t.Errorf("%s gives %q, want %q", functions, text, want)
		}
	}
}

func TestPublicKeyReadsEachFormOfOneKey(t *testing.T) {
	private, _ := run(t, "rsa:1024", nil)
	block, _ := pem.Decode([]byte(private.Text))
	parsed, err := x509.ParsePKCS8PrivateKey(block.Bytes)
	if err != nil {
		t.Fatal(err)
	}
	key := parsed.(*rsa.PrivateKey)
	der, _ := x509.MarshalPKIXPublicKey(&key.PublicKey)
	want := string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}))
	for name, source := range map[string]Secret{
		"PKCS #8":                private,
		"PKCS #1":                {Text: string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))},
		"base64":                 {Text: base64.StdEncoding.EncodeToString([]byte(private.Text)), Base64: true},
		"decoded by its backend": {Text: private.Text, Base64: true},
	} {
		if got, err := run(t, "reveal:k|publickey", map[string]Secret{"k": source}); err != nil || got != (Secret{Text: want}) {
			t.Errorf("%s gives %+v, %v", name, got, err)
		}
	}
}

func TestDrawIsUniform(t *testing.T) {
	// Taking bytes modulo 94 would make some characters half again as likely. The bound is ten standard deviations.
	pool := pools()["special"].characters
	text := draw(pool, 10_000*len(pool))
	for _, c := range pool {
		if n := strings.Count(text, string(c)); n < 9000 || n > 11_000 {
			t.Errorf("%q was drawn %d times, want about 10000", c, n)
		}
	}
}

func TestKeyGenerationStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	chain, _ := Parse("rsa")
	if _, err := chain.Run(ctx, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
