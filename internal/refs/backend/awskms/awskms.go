// Package awskms encrypts refs with AWS KMS.
package awskms

import (
	"context"
	"encoding/base64"
	"errors"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	sdk "github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"

	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/internal/refs/backend/kms"
	"github.com/purser-dev/purser/internal/refs/redact"
)

const (
	limit           = 4096
	credentialsHint = "check AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
)

// New returns the awskms backend. The SDK reads its settings from the process's
// environment, and retries what AWS marks as transient.
func New(env backend.Env) *kms.Backend {
	service := &backend.Service{Env: env, Name: "AWS KMS", Check: "check the network, AWS_REGION and AWS_ENDPOINT_URL", Timeout: backend.DefaultTimeout}
	return &kms.Backend{Type: "awskms", Limit: limit, Service: service, Cipher: &cipher{service: service}}
}

type cipher struct {
	service *backend.Service
	clients backend.Lazy[struct{}, *sdk.Client]
}

// Encrypt returns the blob in base64, since Kapitan's files hold it encoded twice.
func (c *cipher) Encrypt(ctx context.Context, key string, plaintext []byte) ([]byte, error) {
	client, err := c.client(ctx)
	if err != nil {
		return nil, err
	}
	reply, err := client.Encrypt(ctx, &sdk.EncryptInput{KeyId: &key, Plaintext: plaintext})
	if err != nil {
		return nil, c.failure(err, "encrypt", key, plaintext)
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
	client, err := c.client(ctx)
	if err != nil {
		return nil, err
	}
	reply, err := client.Decrypt(ctx, &sdk.DecryptInput{CiphertextBlob: blob})
	if err != nil {
		return nil, c.failure(err, "decrypt", key.Name, nil)
	}
	if len(reply.Plaintext) == 0 {
		return nil, c.service.Unreachable(backend.ErrReply)
	}
	return reply.Plaintext, nil
}

func (c *cipher) Forget() { c.clients.Forget() }

func (c *cipher) client(ctx context.Context) (*sdk.Client, error) {
	return c.clients.Get(ctx, struct{}{}, func() (*sdk.Client, error) {
		settings, err := config.LoadDefaultConfig(ctx, config.WithLogger(logging.Nop{}))
		if err != nil {
			return nil, backend.Errorf("cannot read the settings for AWS KMS: %w", err).WithHint("check AWS_PROFILE and ~/.aws/config")
		}
		if settings.Region == "" {
			return nil, backend.Errorf("no region is set for AWS KMS").WithHint("set AWS_REGION; the region in a key's ARN is not used")
		}
		if _, err := settings.Credentials.Retrieve(ctx); err != nil {
			return nil, backend.Errorf("found no credentials for AWS KMS").WithDetail(credentialsProblem(err)).WithHint(credentialsHint)
		}
		return sdk.NewFromConfig(settings), nil
	})
}

// credentialsProblem drops the SDK's text if it quotes what a credential_process printed.
func credentialsProblem(err error) string {
	if _, ok := errors.AsType[*processcreds.ProviderError](err); ok {
		return "the profile's credential_process failed, or printed something other than credentials"
	}
	return err.Error()
}

func (c *cipher) failure(err error, verb, key string, plaintext []byte) error {
	refusal, ok := errors.AsType[smithy.APIError](err)
	if !ok {
		return c.service.Unreachable(err)
	}
	return backend.Errorf("AWS KMS refused to %s with %s: %s", verb, key, refusal.ErrorCode()).
		WithDetail(redact.Hide(refusal.ErrorMessage(), string(plaintext))).WithHint(hint(refusal.ErrorCode()))
}

func hint(code string) string {
	switch code {
	case "NotFoundException", "InvalidCiphertextException", "IncorrectKeyException":
		return "check that the key exists in this account and in AWS_REGION, and that the ref is not damaged"
	case "AccessDeniedException":
		return "check AWS_REGION, and that the key's policy grants you kms:Encrypt and kms:Decrypt"
	case "DisabledException", "KMSInvalidStateException":
		return "check that the key is enabled"
	}
	return credentialsHint
}
