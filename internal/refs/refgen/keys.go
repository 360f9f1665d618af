package refgen

import (
	"context"
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"

	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/internal/refs/reffile"
)

const (
	defaultBits = 4096
	minBits     = 1024
	maxBits     = 16384
)

func rsaKey(_ *Chain, args []string) (step, error) {
	bits, err := number("size of an RSA key", argument(args, 0), defaultBits, minBits, maxBits)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, _ Secret, _ map[string]Secret) (Secret, error) {
		return proc.Await(ctx, func() (Secret, error) { return privatePEM(rsa.GenerateKey(rand.Reader, bits)) }) // it takes seconds
	}, nil
}

func ed25519Key(*Chain, []string) (step, error) {
	return func(context.Context, Secret, map[string]Secret) (Secret, error) {
		_, key, err := ed25519.GenerateKey(rand.Reader)
		return privatePEM(key, err)
	}, nil
}

func privatePEM(key crypto.PrivateKey, err error) (Secret, error) {
	if err != nil {
		return Secret{}, err
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	return Secret{Text: string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))}, err
}

func publicKey(*Chain, []string) (step, error) {
	return func(_ context.Context, input Secret, _ map[string]Secret) (Secret, error) {
		text := []byte(input.Text)
		if decoded, ok := reffile.DecodeBase64(input.Text); ok && input.Base64 {
			text = decoded
		}
		for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
			if key, ok := parsePrivateKey(block.Bytes).(interface{ Public() crypto.PublicKey }); ok {
				der, err := x509.MarshalPKIXPublicKey(key.Public())
				return Secret{Text: string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}))}, err
			}
		}
		return Secret{}, failure("it must be an unencrypted PEM key, in PKCS #8 or PKCS #1", "the input of publickey is not a private key")
	}, nil
}

func parsePrivateKey(der []byte) crypto.PrivateKey {
	if key, err := x509.ParsePKCS8PrivateKey(der); err == nil {
		return key
	}
	if key, err := x509.ParsePKCS1PrivateKey(der); err == nil {
		return key
	}
	if key, err := x509.ParseECPrivateKey(der); err == nil {
		return key
	}
	return nil
}
