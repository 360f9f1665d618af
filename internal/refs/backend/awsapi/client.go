package awsapi

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"

	"github.com/purser-dev/purser/internal/refs/backend"
)

// A Client calls a service that speaks AWS's JSON 1.1 protocol. For one operation of a
// service, this spares the program the size and build time of that service's SDK.
type Client struct {
	Service *backend.Service
	Login   *Login
	ID      string // the SDK's, which names the service's own endpoint setting
	Prefix  string // of its host name, and its name in signatures
}

// Forget makes the next run log in again.
func (c *Client) Forget() {
	c.Service.Forget()
	c.Login.Forget()
}

// Call sends request to an operation, in the region of resource, and decodes the reply into result. A refusal has a Code.
func (c *Client) Call(ctx context.Context, operation, resource string, request, result any) error {
	settings, err := c.Login.For(ctx, resource)
	if err != nil {
		return err
	}
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	reply, err := c.Service.Send(ctx, backend.Exchange{
		Do:        settings.HTTPClient.Do,
		Request:   func() (*http.Request, error) { return c.sign(ctx, settings, operation, body) },
		Transient: isTransient,
		Attempts:  cmp.Or(settings.RetryMaxAttempts, retry.DefaultMaxAttempts),
	})
	switch {
	case err != nil:
		return err
	case reply.Status != http.StatusOK:
		return refusalIn(reply)
	case json.Unmarshal(reply.Body, result) != nil:
		return backend.ErrReply
	}
	return nil
}

func (c *Client) sign(ctx context.Context, settings aws.Config, operation string, body []byte) (*http.Request, error) {
	endpoint, err := c.endpoint(ctx, settings)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(endpoint, "/")+"/", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-amz-json-1.1")
	request.Header.Set("X-Amz-Target", operation)
	credentials, err := settings.Credentials.Retrieve(ctx)
	if err != nil {
		return nil, loginFailure(err)
	}
	digest := sha256.Sum256(body)
	return request, v4.NewSigner().SignHTTP(ctx, credentials, request, hex.EncodeToString(digest[:]), c.Prefix, settings.Region, time.Now())
}

// endpoint follows the SDK's order: the variables before the profile, and in each the service's own setting first.
func (c *Client) endpoint(ctx context.Context, settings aws.Config) (string, error) {
	if ignore, _, _ := config.GetIgnoreConfiguredEndpoints(ctx, settings.ConfigSources); !ignore {
		for _, source := range settings.ConfigSources {
			var own, general string
			switch source := source.(type) {
			case config.EnvConfig:
				own, _, _ = source.GetServiceBaseEndpoint(ctx, c.ID)
				general = source.BaseEndpoint
			case config.SharedConfig:
				own, _, _ = source.GetServiceBaseEndpoint(ctx, c.ID)
				general = source.BaseEndpoint
			}
			if endpoint := cmp.Or(own, general); endpoint != "" {
				return endpoint, nil
			}
		}
	}
	// A region's services share its partition's domain, which the SDK tells only as part of an endpoint.
	sibling, err := sts.NewDefaultEndpointResolverV2().ResolveEndpoint(ctx, sts.EndpointParameters{Region: &settings.Region})
	if err != nil {
		return "", err
	}
	prefix := c.Prefix
	if sts.NewFromConfig(settings).Options().EndpointOptions.UseFIPSEndpoint == aws.FIPSEndpointStateEnabled {
		prefix += "-fips"
	}
	return "https://" + prefix + strings.TrimPrefix(sibling.URI.Host, "sts"), nil
}

func isTransient(reply backend.Reply) bool {
	if reply.Status == http.StatusOK {
		return false
	}
	_, throttled := retry.DefaultThrottleErrorCodes[Code(refusalIn(reply))]
	return throttled || slices.Contains([]int{
		http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
	}, reply.Status)
}

// refusalIn reads an error's name, which may have a namespace before it and a URL after. A proxy's page is left out.
func refusalIn(reply backend.Reply) error {
	var body struct {
		Type    string `json:"__type"`
		Message string
	}
	_ = json.Unmarshal(reply.Body, &body)
	code, _, _ := strings.Cut(body.Type, ":")
	code = code[strings.LastIndex(code, "#")+1:]
	return &smithy.GenericAPIError{Code: cmp.Or(code, backend.Status(reply.Status)), Message: body.Message}
}
