// Package gkms encrypts refs with Google Cloud KMS, through its REST interface.
package gkms

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/internal/refs/backend/googleapi"
	"github.com/purser-dev/purser/internal/refs/backend/kms"
	"github.com/purser-dev/purser/pkg/diag"
)

const limit = 64 << 10

// New returns the gkms backend.
func New(env backend.Env, login *googleapi.Login) *kms.Backend {
	client := googleapi.NewClient(env, login, "Google Cloud KMS", "CLOUDSDK_API_ENDPOINT_OVERRIDES_CLOUDKMS")
	return &kms.Backend{Type: "gkms", Limit: limit, Service: client.Service, Cipher: cipher{client}}
}

type cipher struct{ googleapi.Client }

// message has the fields of both requests and both replies. JSON carries an int64 as a string.
type message struct {
	Plaintext     []byte  `json:"plaintext,omitempty"`
	PlaintextSum  *uint32 `json:"plaintextCrc32c,string,omitempty"`
	Ciphertext    []byte  `json:"ciphertext,omitempty"`
	CiphertextSum *uint32 `json:"ciphertextCrc32c,string,omitempty"`
	Verified      bool    `json:"verifiedPlaintextCrc32c,omitempty"` // the request's checksum arrived
}

func (c cipher) Encrypt(ctx context.Context, key string, plaintext []byte) ([]byte, error) {
	if _, err := cryptoKey(key); err != nil {
		return nil, err
	}
	request := message{Plaintext: plaintext, PlaintextSum: new(googleapi.Checksum(plaintext))}
	return c.post(ctx, key, "encrypt", request, func(reply message) ([]byte, bool) {
		return reply.Ciphertext, reply.Verified && matches(reply.Ciphertext, reply.CiphertextSum)
	})
}

func (c cipher) Decrypt(ctx context.Context, key kms.Key, ciphertext []byte) ([]byte, error) {
	name, err := cryptoKey(key.Name)
	if err != nil {
		return nil, err
	}
	request := message{Ciphertext: ciphertext, CiphertextSum: new(googleapi.Checksum(ciphertext))}
	return c.post(ctx, name, "decrypt", request, func(reply message) ([]byte, bool) {
		return reply.Plaintext, matches(reply.Plaintext, reply.PlaintextSum)
	})
}

func matches(data []byte, sum *uint32) bool { return sum != nil && *sum == googleapi.Checksum(data) }

func (c cipher) post(ctx context.Context, key, method string, request message, result func(message) (data []byte, intact bool)) ([]byte, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	return c.Do(ctx, googleapi.Call{
		Host: "cloudkms.googleapis.com", Path: key + ":" + method, Body: body, Secret: request.Plaintext, Action: method + " with " + key,
		Transient: []int{http.StatusServiceUnavailable, http.StatusGatewayTimeout},
		Hints: map[int]string{
			http.StatusBadRequest: "check that this is the ref's key and that it is enabled; an HSM key encrypts at most 8192 bytes",
			http.StatusForbidden:  "check that your account has roles/cloudkms.cryptoKeyEncrypterDecrypter on the key",
			http.StatusNotFound:   "check the project, location, key ring and key in its name",
		},
		Read: func(body []byte) ([]byte, error) {
			var reply message
			err := json.Unmarshal(body, &reply)
			data, intact := result(reply)
			switch {
			case err != nil || len(data) == 0:
				return nil, backend.ErrReply
			case !intact:
				return nil, googleapi.ErrChecksum
			}
			return data, nil
		},
	})
}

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
		return "", diag.Newf("%q is not the name of a Google Cloud KMS key", name).
			WithHint("write projects/PROJECT/locations/LOCATION/keyRings/RING/cryptoKeys/KEY")
	}
	return strings.Join(parts[:8], "/"), nil
}
