// Package awsssm reads parameters from AWS Systems Manager's Parameter Store.
package awsssm

import (
	"context"
	"strings"

	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/internal/refs/backend/awsapi"
	"github.com/purser-dev/purser/pkg/refs"
)

// Store serves awsssm refs, whose path is a parameter's name or ARN.
type Store struct{ awsapi.Client }

// New returns the awsssm store.
func New(env backend.Env, login *awsapi.Login) *Store {
	return &Store{awsapi.Client{Service: awsapi.NewService(env, "AWS Parameter Store"), Login: login, ID: "SSM", Prefix: "ssm"}}
}

// Traits lets a name start with a slash, or be an ARN.
func (*Store) Traits() refs.Traits { return refs.Traits{FreePaths: true} }

// Get returns a parameter's value, decrypted if it is a SecureString.
func (s *Store) Get(ctx context.Context, name string) ([]byte, error) {
	if strings.Contains(name, "/") && !strings.HasPrefix(name, "arn:") {
		name = "/" + strings.TrimPrefix(name, "/") // a name in a hierarchy is valid only so
	}
	return s.Service.Call(ctx, func(ctx context.Context) ([]byte, error) {
		request := struct {
			Name           string
			WithDecryption bool
		}{name, true}
		var reply struct{ Parameter struct{ Value *string } }
		err := s.Call(ctx, "AmazonSSM.GetParameter", name, request, &reply)
		switch code := awsapi.Code(err); {
		case code == "ParameterNotFound" || code == "ParameterVersionNotFound":
			return nil, backend.NotFound("%s has no parameter %s", s.Service.Name, name).WithHint("check the name, the account and AWS_REGION")
		case err != nil:
			return nil, awsapi.Failure(s.Service, err, "read "+name, map[string]string{
				"AccessDeniedException": "check that you are granted ssm:GetParameter, and kms:Decrypt on a SecureString's key",
				"InvalidKeyId":          "check that the parameter's KMS key is enabled",
				"ValidationException":   "check the parameter's name",
			}, nil)
		case reply.Parameter.Value == nil:
			return nil, s.Service.Unreachable(backend.ErrReply)
		}
		return []byte(*reply.Parameter.Value), nil
	})
}
