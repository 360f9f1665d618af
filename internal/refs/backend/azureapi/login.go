// Package azureapi is what the Azure Key Vault backends share: one login, the hosts that may be named, and their errors.
package azureapi

import (
	"context"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/pkg/diag"
)

const credentialsHint = "run az login, or set AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET"

// A Login serves all vaults. Left alone, the SDK asks for a token for every request that meets a challenge,
// and each may start the az program.
//
// The zero Login has the SDK's defaults: the process's DefaultAzureCredential, and retries of what Azure marks as transient.
type Login struct {
	Source  azcore.TokenCredential
	Options policy.ClientOptions

	chain  once.Map[struct{}, azcore.TokenCredential]
	tokens once.Map[audience, azcore.AccessToken]
}

// Forget makes the next run log in again.
func (l *Login) Forget() {
	l.chain.Forget()
	l.tokens.Forget()
}

type audience struct{ tenant, scopes, claims string }

// GetToken makes a Login the credential of the SDK's clients.
func (l *Login) GetToken(ctx context.Context, request policy.TokenRequestOptions) (azcore.AccessToken, error) {
	key := audience{request.TenantID, strings.Join(request.Scopes, " "), request.Claims}
	token, err := l.tokens.Get(ctx, key, func() (azcore.AccessToken, error) { return l.logIn(ctx, request) })
	if err == nil && time.Until(token.ExpiresOn) < time.Minute {
		return l.logIn(ctx, request)
	}
	return token, err
}

func (l *Login) logIn(ctx context.Context, request policy.TokenRequestOptions) (token azcore.AccessToken, err error) {
	chain, err := l.chain.Get(ctx, struct{}{}, func() (azcore.TokenCredential, error) {
		if l.Source != nil {
			return l.Source, nil
		}
		return azidentity.NewDefaultAzureCredential(nil)
	})
	if err == nil {
		token, err = chain.GetToken(ctx, request)
	}
	if err != nil {
		return token, loginError{diag.Newf("cannot log in to Azure Key Vault").WithDetail(err.Error()).WithHint(credentialsHint)}
	}
	return token, nil
}

type loginError struct{ error }

func (e loginError) Unwrap() error { return e.error }

// NonRetriable stops the SDK from sending the request again.
func (loginError) NonRetriable() {}
