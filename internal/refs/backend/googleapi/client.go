package googleapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"hash/crc32"
	"net/http"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/internal/refs/redact"
	"github.com/purser-dev/purser/pkg/diag"
)

const attempts = 4

// ErrChecksum means that a request or its reply was damaged on the way.
var ErrChecksum = errors.New("the data does not match its checksum")

// Checksum is the one that Google's services send and expect.
func Checksum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

// A Client calls one service.
type Client struct {
	Service  *backend.Service
	login    *Login
	variable string
}

// NewClient returns the client of a service. variable is the one with which gcloud is sent to another endpoint.
func NewClient(env backend.Env, login *Login, name, variable string) Client {
	return Client{&backend.Service{Env: env, Name: name, Check: "check the network and " + variable, Timeout: backend.DefaultTimeout}, login, variable}
}

// Forget makes the next run log in again.
func (c Client) Forget() {
	c.Service.Forget()
	c.login.accounts.Forget()
}

// A Call is one request of version 1 of an API.
type Call struct {
	Host, Path string
	Body       []byte // JSON to post; nil for a GET
	Transient  []int  // the statuses that the service's own configuration retries for this method
	// Read returns the data in a reply, or ErrChecksum, which is retried, or backend.ErrReply.
	Read func(body []byte) ([]byte, error)

	Action  string         // as messages show it
	Hints   map[int]string // by status
	Missing error          // stands for the status 404, if set
	Secret  []byte         // what Body holds
}

// Do returns what call.Read made of the reply.
func (c Client) Do(ctx context.Context, call Call) ([]byte, error) {
	reply, err := c.Service.Send(ctx, backend.Exchange{
		Do:       http.DefaultClient.Do,
		Request:  func() (*http.Request, error) { return c.request(ctx, call) },
		Attempts: attempts,
		Transient: func(reply backend.Reply) bool {
			_, err := c.read(call, reply)
			return errors.Is(err, ErrChecksum) || slices.Contains(call.Transient, reply.Status)
		},
	})
	if err != nil {
		return nil, err
	}
	return c.read(call, reply)
}

func (c Client) request(ctx context.Context, call Call) (*http.Request, error) {
	method, endpoint := http.MethodGet, cmp.Or(c.Service.Env.Get(c.variable), "https://"+call.Host)
	if call.Body != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(endpoint, "/")+"/v1/"+call.Path, bytes.NewReader(call.Body))
	if err != nil {
		return nil, c.Service.Unreachable(err)
	}
	request.Header.Set("Content-Type", "application/json")
	return request, c.login.authorize(request, c.Service)
}

func (c Client) read(call Call, reply backend.Reply) ([]byte, error) {
	if reply.Status != http.StatusOK {
		return nil, c.refusal(call, reply)
	}
	data, err := call.Read(reply.Body)
	if err != nil {
		return nil, c.Service.Unreachable(err)
	}
	return data, nil
}

func (c Client) refusal(call Call, reply backend.Reply) error {
	var body struct{ Error struct{ Message string } }
	_ = json.Unmarshal(reply.Body, &body) // a proxy's page is left out
	said := redact.Hide(body.Error.Message, string(call.Secret))
	switch {
	case reply.Status == http.StatusNotFound && said != "" && call.Missing != nil:
		return call.Missing
	case reply.Status == http.StatusBadRequest && strings.Contains(said, "checksum"):
		return c.Service.Unreachable(ErrChecksum)
	case reply.Status == http.StatusUnauthorized:
		return diag.Newf("%s refused your login: %s", c.Service.Name, backend.Status(reply.Status)).WithDetail(said).WithHint(credentialsHint)
	}
	return diag.Newf("%s refused to %s: %s", c.Service.Name, call.Action, backend.Status(reply.Status)).WithDetail(said).
		WithHint(cmp.Or(call.Hints[reply.Status], "check the project's quota and the service's status, and try again"))
}
