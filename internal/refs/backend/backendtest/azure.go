package backendtest

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/purser-dev/purser/internal/refs/backend/azureapi"
)

// Azure fakes Key Vault's encrypt and decrypt with real RSA-OAEP-256, for any host name.
// It has version v1 of the keys first and second, and of the secret db, which is Document. It is also a credential.
type Azure struct {
	Log
	Address string
	CA      []byte
}

// NewAzure starts the fake.
func NewAzure(t testing.TB) *Azure {
	ca, certificate, key := newCertificates()
	a := &Azure{CA: ca}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /keys/{name}/{version}/{operation}", a.serve)
	mux.HandleFunc("GET /secrets/{name}/{version...}", a.serve)
	server := httptest.NewUnstartedServer(mux)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{must(tls.X509KeyPair(certificate, key))}}
	server.StartTLS()
	t.Cleanup(server.Close)
	a.Address = server.Listener.Addr().String()
	return a
}

// Login has the fake's token. It sends every request to the fake's Address, whichever host it names, and retries at once.
func (a *Azure) Login() *azureapi.Login {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(a.CA)
	transport := &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: "127.0.0.1"},
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, a.Address)
		},
	}
	options := policy.ClientOptions{Transport: &http.Client{Transport: transport}, Retry: policy.RetryOptions{RetryDelay: time.Millisecond}}
	return &azureapi.Login{Source: a, Options: options}
}

// GetToken issues the token that the fake accepts.
func (a *Azure) GetToken(context.Context, policy.TokenRequestOptions) (azcore.AccessToken, error) {
	a.countLogin()
	return azcore.AccessToken{Token: accessToken, ExpiresOn: time.Now().Add(time.Hour)}, nil
}

// AzureCLI is an az program that prints that token.
const AzureCLI = `#!/bin/sh
echo '{"accessToken": "` + accessToken + `", "expires_on": 4102444800, "tokenType": "Bearer"}'
`

func (a *Azure) serve(w http.ResponseWriter, r *http.Request) {
	refuse := func(status int, code, message string) {
		reply(w, status, object{"error": object{"code": code, "message": message}})
	}
	if r.Header.Get("Authorization") != "Bearer "+accessToken {
		_, domain, _ := strings.Cut(r.Host, ".")
		w.Header().Set("WWW-Authenticate", `Bearer authorization="https://login.invalid/test-tenant", resource="https://`+domain+`"`)
		refuse(http.StatusUnauthorized, "Unauthorized", "the request has no bearer token")
		return
	}
	body, _ := io.ReadAll(r.Body)
	if status := a.record(r, body); status != 0 {
		refuse(status, "Failure", "cannot serve "+string(body))
		return
	}
	if r.Method == http.MethodGet {
		if r.PathValue("name") != "db" || cmp.Or(r.PathValue("version"), "v1") != "v1" {
			refuse(http.StatusNotFound, "SecretNotFound", "no such secret in this key vault")
			return
		}
		reply(w, http.StatusOK, object{"id": "https://" + r.Host + "/secrets/db/v1", "value": Document})
		return
	}
	keyFile, err := keys.ReadFile("keys/azure-" + r.PathValue("name") + ".pem")
	if err != nil || r.PathValue("version") != "v1" {
		refuse(http.StatusNotFound, "KeyNotFound", "no such key in this key vault")
		return
	}
	result, err := applyRSA(keyFile, r.PathValue("operation"), body)
	if err != nil || r.URL.Query().Get("api-version") == "" {
		refuse(http.StatusBadRequest, "BadParameter", "The parameter is incorrect.")
		return
	}
	reply(w, http.StatusOK, object{"kid": "https://" + r.Host + "/keys/" + r.PathValue("name") + "/v1", "value": base64.RawURLEncoding.EncodeToString(result)})
}

func applyRSA(keyFile []byte, operation string, body []byte) ([]byte, error) {
	var request map[string]string
	if json.Unmarshal(body, &request) != nil || len(request) != 2 || request["alg"] != "RSA-OAEP-256" {
		return nil, http.ErrNotSupported
	}
	input, err := base64.RawURLEncoding.DecodeString(request["value"])
	if err != nil {
		return nil, err
	}
	block, _ := pem.Decode(keyFile)
	key := must(x509.ParsePKCS8PrivateKey(block.Bytes)).(*rsa.PrivateKey)
	if operation == "encrypt" {
		return rsa.EncryptOAEP(sha256.New(), rand.Reader, &key.PublicKey, input, nil)
	}
	return rsa.DecryptOAEP(sha256.New(), nil, key, input, nil)
}
