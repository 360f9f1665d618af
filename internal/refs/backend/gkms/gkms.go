// Package gkms encrypts refs with Google Cloud KMS, through its REST interface.
package gkms

import (
	"context"
	"hash/crc32"
	"strings"

	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/internal/refs/backend/kms"
)

const limit = 64 << 10

// New returns the gkms backend. Application Default Credentials come from the process's environment.
func New(env backend.Env) *kms.Backend {
	service := &backend.Service{Env: env, Name: "Google Cloud KMS", Check: "check the network and " + endpointVariable, Timeout: backend.DefaultTimeout}
	return &kms.Backend{Type: "gkms", Limit: limit, Service: service, Cipher: &cipher{service: service}}
}

type cipher struct {
	service *backend.Service
	logins  backend.Lazy[struct{}, *login]
}

// message has the fields of both requests and both replies. JSON carries an int64 as a string.
type message struct {
	Plaintext     []byte `json:"plaintext,omitempty"`
	PlaintextSum  uint32 `json:"plaintextCrc32c,string,omitempty"`
	Ciphertext    []byte `json:"ciphertext,omitempty"`
	CiphertextSum uint32 `json:"ciphertextCrc32c,string,omitempty"`
}

func (c *cipher) Encrypt(ctx context.Context, key string, plaintext []byte) ([]byte, error) {
	if _, err := cryptoKey(key); err != nil {
		return nil, err
	}
	reply, err := c.post(ctx, key, "encrypt", message{Plaintext: plaintext, PlaintextSum: checksum(plaintext)})
	if err != nil {
		return nil, err
	}
	return c.verified(reply.Ciphertext, reply.CiphertextSum)
}

func (c *cipher) Decrypt(ctx context.Context, key kms.Key, ciphertext []byte) ([]byte, error) {
	name, err := cryptoKey(key.Name)
	if err != nil {
		return nil, err
	}
	reply, err := c.post(ctx, name, "decrypt", message{Ciphertext: ciphertext, CiphertextSum: checksum(ciphertext)})
	if err != nil {
		return nil, err
	}
	return c.verified(reply.Plaintext, reply.PlaintextSum)
}

func (c *cipher) Forget() { c.logins.Forget() }

func (c *cipher) verified(data []byte, sum uint32) ([]byte, error) {
	if len(data) == 0 {
		return nil, c.service.Unreachable(backend.ErrReply)
	}
	if checksum(data) != sum {
		return nil, backend.Errorf("the reply from %s does not match its checksum", c.service.Name).WithHint("it was damaged on the way; try again")
	}
	return data, nil
}

func checksum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

// cryptoKey checks a resource name and drops its version, which only encrypt accepts.
func cryptoKey(name string) (string, error) {
	collections := []string{"projects", "locations", "keyRings", "cryptoKeys", "cryptoKeyVersions"}
	parts := strings.Split(name, "/")
	valid := len(parts) == 8 || len(parts) == 10
	for i := 0; valid && i < len(parts); i += 2 {
		id := parts[i+1]
		valid = parts[i] == collections[i/2] && strings.Trim(id, ".") != "" && !strings.ContainsAny(id, "?#% \t\r\n")
	}
	if !valid {
		return "", backend.Errorf("%q is not the name of a Google Cloud KMS key", name).
			WithHint("write projects/PROJECT/locations/LOCATION/keyRings/RING/cryptoKeys/KEY")
	}
	return strings.Join(parts[:8], "/"), nil
}
