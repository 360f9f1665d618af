package azkms

import (
	"context"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/purser-dev/purser/internal/refs/backend"
)

const credentialsHint = "run az login, or set AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET"

// A credential logs in once for all vaults. Left alone, the SDK asks for a token
// for every request that meets a challenge, and each may start the az program.
type credential struct {
	source azcore.TokenCredential // nil for the default chain
	chain  backend.Lazy[struct{}, azcore.TokenCredential]
	tokens backend.Lazy[audience, azcore.AccessToken]
}

type audience struct{ tenant, scopes, claims string }

func (c *credential) GetToken(ctx context.Context, request policy.TokenRequestOptions) (azcore.AccessToken, error) {
	key := audience{request.TenantID, strings.Join(request.Scopes, " "), request.Claims}
	token, err := c.tokens.Get(ctx, key, func() (azcore.AccessToken, error) { return c.logIn(ctx, request) })
	if err == nil && time.Until(token.ExpiresOn) < time.Minute {
		return c.logIn(ctx, request)
	}
	return token, err
}

func (c *credential) logIn(ctx context.Context, request policy.TokenRequestOptions) (token azcore.AccessToken, err error) {
	chain, err := c.chain.Get(ctx, struct{}{}, func() (azcore.TokenCredential, error) {
		if c.source != nil {
			return c.source, nil
		}
		return azidentity.NewDefaultAzureCredential(nil)
	})
	if err == nil {
		token, err = chain.GetToken(ctx, request)
	}
	if err != nil {
		return token, loginError{backend.Errorf("cannot log in to Azure Key Vault").WithDetail(err.Error()).WithHint(credentialsHint)}
	}
	return token, nil
}

type loginError struct{ error }

func (e loginError) Unwrap() error { return e.error }

// NonRetriable stops the SDK from sending the request again.
func (loginError) NonRetriable() {}
