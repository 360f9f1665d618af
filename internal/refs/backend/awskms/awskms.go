// Package awskms encrypts refs with AWS KMS.
package awskms

import (
	"context"
	"encoding/base64"

	sdk "github.com/aws/aws-sdk-go-v2/service/kms"

	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/internal/refs/backend/awsapi"
	"github.com/purser-dev/purser/internal/refs/backend/kms"
)

const limit = 4096

// New returns the awskms backend. The SDK retries what AWS marks as transient.
func New(env backend.Env, login *awsapi.Login) *kms.Backend {
	service := awsapi.NewService(env, "AWS KMS")
	return &kms.Backend{Type: "awskms", Limit: limit, Service: service, Cipher: &cipher{service: service, login: login}}
}

type cipher struct {
	service *backend.Service
	login   *awsapi.Login
	clients once.Map[string, *sdk.Client] // by region
}

// Encrypt returns the blob in base64, since Kapitan's files hold it encoded twice.
func (c *cipher) Encrypt(ctx context.Context, key string, plaintext []byte) ([]byte, error) {
	client, err := c.client(ctx, key)
	if err != nil {
		return nil, err
	}
	reply, err := client.Encrypt(ctx, &sdk.EncryptInput{KeyId: &key, Plaintext: plaintext})
	if err != nil {
		return nil, awsapi.Failure(c.service, err, "encrypt with "+key, hints(), plaintext)
	}
	if len(reply.CiphertextBlob) == 0 {
		return nil, c.service.Unreachable(backend.ErrReply)
	}
	return base64.StdEncoding.AppendEncode(nil, reply.CiphertextBlob), nil
}

// Decrypt sends the blob alone: it names its key, while an alias may have moved on.
func (c *cipher) Decrypt(ctx context.Context, key kms.Key, ciphertext []byte) ([]byte, error) {
	blob, err := backend.Decode(string(ciphertext))
	if err != nil {
		return nil, err
	}
	client, err := c.client(ctx, key.Name)
	if err != nil {
		return nil, err
	}
	reply, err := client.Decrypt(ctx, &sdk.DecryptInput{CiphertextBlob: blob})
	if err != nil {
		return nil, awsapi.Failure(c.service, err, "decrypt with "+key.Name, hints(), nil)
	}
	if len(reply.Plaintext) == 0 {
		return nil, c.service.Unreachable(backend.ErrReply)
	}
	return reply.Plaintext, nil
}

func (c *cipher) Forget() {
	c.login.Forget()
	c.clients.Forget()
}

func (c *cipher) client(ctx context.Context, key string) (*sdk.Client, error) {
	settings, err := c.login.For(ctx, key)
	if err != nil {
		return nil, err
	}
	return c.clients.Value(settings.Region, func() *sdk.Client { return sdk.NewFromConfig(settings) }), nil
}

func hints() map[string]string {
	const (
		absent   = "check that the key exists in this account and region, and that the ref is not damaged"
		disabled = "check that the key is enabled"
	)
	return map[string]string{
		"NotFoundException": absent, "InvalidCiphertextException": absent, "IncorrectKeyException": absent,
		"DisabledException": disabled, "KMSInvalidStateException": disabled,
		"AccessDeniedException":    "check the region, and that the key's policy grants you kms:Encrypt and kms:Decrypt",
		"InvalidKeyUsageException": "use a symmetric encryption key",
	}
}
