package azureapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/internal/refs/redact"
	"github.com/purser-dev/purser/pkg/diag"
)

// NewService returns Key Vault's Service.
func NewService(env backend.Env) *backend.Service {
	return &backend.Service{Env: env, Name: "Azure Key Vault", Check: "check the network and the vault's name", Timeout: backend.DefaultTimeout}
}

// IsVault reports whether host is a vault or a managed HSM in one of Azure's clouds.
func IsVault(host string) bool {
	labels := strings.SplitN(strings.ToLower(strings.TrimSuffix(host, ":443")), ".", 3)
	return len(labels) == 3 && backend.IsName(labels[0], "-") && slices.Contains([]string{"vault", "managedhsm"}, labels[1]) &&
		slices.Contains([]string{"azure.net", "azure.cn", "usgovcloudapi.net"}, labels[2])
}

// Failure describes an error from the SDK. hints are by status, and secret is what the request held, if anything.
func Failure(service *backend.Service, err error, action string, hints map[int]string, secret []byte) error {
	if login, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return login
	}
	refusal, ok := errors.AsType[*azcore.ResponseError](err)
	if !ok {
		return service.Unreachable(err)
	}
	var reply struct{ Error struct{ Message string } }
	if body, err := runtime.Payload(refusal.RawResponse); err == nil {
		_ = json.Unmarshal(body, &reply) // a proxy's page is left out
	}
	said, status := redact.Hide(reply.Error.Message, string(secret)), backend.Status(refusal.StatusCode)
	if refusal.StatusCode == http.StatusUnauthorized {
		return diag.Newf("%s refused your login: %s", service.Name, status).WithDetail(said).WithHint(credentialsHint)
	}
	return diag.Newf("%s refused to %s: %s", service.Name, action, status).WithDetail(said).
		WithHint(cmp.Or(hints[refusal.StatusCode], "check the vault's limits and the service's status, and try again"))
}
