// Package awssm reads secrets from AWS Secrets Manager.
package awssm

import (
	"context"

	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/internal/refs/backend/awsapi"
	"github.com/purser-dev/purser/pkg/refs"
)

// Store serves awssm refs, whose path is a secret's name or ARN.
type Store struct{ awsapi.Client }

// New returns the awssm store.
func New(env backend.Env, login *awsapi.Login) *Store {
	return &Store{awsapi.Client{Service: awsapi.NewService(env, "AWS Secrets Manager"), Login: login, ID: "Secrets Manager", Prefix: "secretsmanager"}}
}

// Traits lets a name start with a slash, or be an ARN.
func (*Store) Traits() refs.Traits { return refs.Traits{FreePaths: true} }

// Get returns the secret's current version.
func (s *Store) Get(ctx context.Context, name string) ([]byte, error) {
	return s.Service.Call(ctx, func(ctx context.Context) ([]byte, error) {
		var reply struct {
			SecretString *string
			SecretBinary []byte
		}
		switch err := s.Call(ctx, "secretsmanager.GetSecretValue", name, map[string]string{"SecretId": name}, &reply); {
		case awsapi.Code(err) == "ResourceNotFoundException":
			return nil, backend.NotFound("%s has no secret %s", s.Service.Name, name).WithHint("check the name, the account and AWS_REGION")
		case err != nil:
			return nil, awsapi.Failure(s.Service, err, "read "+name, map[string]string{
				"AccessDeniedException":   "check that you are granted secretsmanager:GetSecretValue, and kms:Decrypt on the secret's key",
				"DecryptionFailure":       "check that the secret's KMS key is enabled",
				"InvalidRequestException": "check that the secret is not scheduled for deletion",
				"ValidationException":     "check the secret's name",
			}, nil)
		case reply.SecretString != nil:
			return []byte(*reply.SecretString), nil
		case reply.SecretBinary == nil:
			return nil, s.Service.Unreachable(backend.ErrReply)
		}
		return reply.SecretBinary, nil
	})
}
