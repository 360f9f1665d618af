package awsapi

import (
	"cmp"
	"errors"
	"slices"

	"github.com/aws/smithy-go"

	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/internal/refs/redact"
	"github.com/purser-dev/purser/pkg/diag"
)

// Code returns the name that AWS gave to an error, or "" if it is not a refusal.
func Code(err error) string {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		return refusal.ErrorCode()
	}
	return ""
}

// Failure describes an error from a call. hints are by Code, and secret is what the request held, if anything.
func Failure(service *backend.Service, err error, action string, hints map[string]string, secret []byte) error {
	if _, described := errors.AsType[*diag.Diagnostic](err); described {
		return err
	}
	refusal, ok := errors.AsType[smithy.APIError](err)
	if !ok {
		return service.Unreachable(err)
	}
	code := refusal.ErrorCode()
	if slices.Contains([]string{
		"UnrecognizedClientException", "InvalidClientTokenId", "InvalidSignatureException", "SignatureDoesNotMatch", "ExpiredTokenException",
	}, code) { // their messages may repeat the session's token
		return diag.Newf("%s refused your login: %s", service.Name, code).WithHint(credentialsHint + ", and that they have not expired")
	}
	return diag.Newf("%s refused to %s: %s", service.Name, action, code).
		WithDetail(redact.Hide(refusal.ErrorMessage(), string(secret))).
		WithHint(cmp.Or(hints[code], "check the account's quota and the service's status, and try again"))
}
