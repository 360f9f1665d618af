package gkms

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/internal/refs/redact"
)

const (
	// gcloud reads the same variable.
	endpointVariable = "CLOUDSDK_API_ENDPOINT_OVERRIDES_CLOUDKMS"
	defaultEndpoint  = "https://cloudkms.googleapis.com"

	attempts   = 4
	firstPause = 100 * time.Millisecond
	replyLimit = 1 << 20
)

// post calls one method of a key. It retries the two statuses that Google's service
// configuration lists for encrypt and decrypt: UNAVAILABLE and DEADLINE_EXCEEDED.
func (c *cipher) post(ctx context.Context, key, method string, request message) (message, error) {
	endpoint := strings.TrimSuffix(cmp.Or(c.service.Env.Get(endpointVariable), defaultEndpoint), "/")
	for attempt := 1; ; attempt++ {
		status, body, err := c.send(ctx, endpoint+"/v1/"+key+":"+method, request)
		if err != nil {
			return message{}, err
		}
		if status == http.StatusOK {
			var reply message
			if json.Unmarshal(body, &reply) != nil {
				return message{}, c.service.Unreachable(backend.ErrReply)
			}
			return reply, nil
		}
		transient := status == http.StatusServiceUnavailable || status == http.StatusGatewayTimeout
		if !transient || attempt == attempts {
			said := redact.Hide(errorMessage(body), string(request.Plaintext))
			return message{}, backend.Errorf("%s refused to %s with %s: %d %s", c.service.Name, method, key, status, http.StatusText(status)).
				WithDetail(said).WithHint(hint(status))
		}
		if err := backend.Pause(ctx, firstPause<<(attempt-1)); err != nil {
			return message{}, err
		}
	}
}

func (c *cipher) send(ctx context.Context, url string, content message) (status int, body []byte, err error) {
	body, err = json.Marshal(content)
	if err != nil {
		return 0, nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return 0, nil, c.service.Unreachable(err)
	}
	request.Header.Set("Content-Type", "application/json")
	if err := c.authorize(request); err != nil {
		return 0, nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, nil, c.service.Unreachable(err)
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, replyLimit))
	if err != nil {
		return 0, nil, c.service.Unreachable(err)
	}
	return response.StatusCode, body, nil
}

func errorMessage(body []byte) string {
	var reply struct{ Error struct{ Message string } }
	if json.Unmarshal(body, &reply) != nil {
		return ""
	}
	return reply.Error.Message
}

func hint(status int) string {
	switch status {
	case http.StatusBadRequest:
		return "check that this is the ref's key and that it is enabled; an HSM key encrypts at most 8192 bytes"
	case http.StatusUnauthorized:
		return credentialsHint
	case http.StatusForbidden:
		return "check that your account has roles/cloudkms.cryptoKeyEncrypterDecrypter on the key"
	case http.StatusNotFound:
		return "check the project, location, key ring and key in its name"
	}
	return "check the project's quota and the service's status, and try again"
}
