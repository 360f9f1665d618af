// Package gsm reads secrets from Google Secret Manager, through its REST interface.
package gsm

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/internal/refs/backend/googleapi"
	"github.com/purser-dev/purser/pkg/diag"
)

// Store serves gsm refs.
type Store struct{ googleapi.Client }

// New returns the gsm store.
func New(env backend.Env, login *googleapi.Login) Store {
	return Store{googleapi.NewClient(env, login, "Google Secret Manager", "CLOUDSDK_API_ENDPOINT_OVERRIDES_SECRETMANAGER")}
}

// Get returns a version of a secret, the latest unless path names one.
func (s Store) Get(ctx context.Context, path string) ([]byte, error) {
	host, name, ok := locate(path)
	if !ok {
		return nil, diag.Newf("%q is not the name of a secret in %s", path, s.Service.Name).
			WithHint("write PROJECT/SECRET[/VERSION], or projects/PROJECT[/locations/LOCATION]/secrets/SECRET[/versions/VERSION]")
	}
	return s.Service.Call(ctx, func(ctx context.Context) ([]byte, error) {
		return s.Do(ctx, googleapi.Call{
			Host: host, Path: name + ":access", Action: "read " + name, Read: payload,
			Transient: []int{http.StatusTooManyRequests, http.StatusServiceUnavailable},
			Missing:   backend.NotFound("%s has no %s", s.Service.Name, name).WithHint("check the project and the name, and that the secret has a version"),
			Hints: map[int]string{
				http.StatusBadRequest: "check that this version is neither disabled nor destroyed",
				http.StatusForbidden:  "check the project, and that your account has roles/secretmanager.secretAccessor on the secret",
			},
		})
	})
}

// locate returns the resource name of a version, and the host that serves it. A regional secret has its own.
func locate(path string) (host, name string, ok bool) {
	parts := strings.Split(path, "/")
	if slices.ContainsFunc(parts, func(part string) bool { return !backend.IsName(part, "-_") }) {
		return "", "", false
	}
	if len(parts) == 2 || len(parts) == 3 {
		parts = append(parts, "latest")
		parts = []string{"projects", parts[0], "secrets", parts[1], "versions", parts[2]}
	}
	rest := parts
	take := func(collection string) (id string) {
		if len(rest) >= 2 && rest[0] == collection {
			id, rest = rest[1], rest[2:]
		}
		return id
	}
	project, location, secret, version := take("projects"), take("locations"), take("secrets"), take("versions")
	host, name = "secretmanager.googleapis.com", "projects/"+project
	if location != "" {
		host, name = "secretmanager."+location+".rep.googleapis.com", name+"/locations/"+location
	}
	return host, name + "/secrets/" + secret + "/versions/" + cmp.Or(version, "latest"), project != "" && secret != "" && len(rest) == 0
}

func payload(body []byte) ([]byte, error) {
	var reply struct {
		Payload *struct {
			Data []byte
			Sum  *uint32 `json:"dataCrc32c,string"`
		}
	}
	switch err := json.Unmarshal(body, &reply); {
	case err != nil || reply.Payload == nil:
		return nil, backend.ErrReply
	case reply.Payload.Sum != nil && *reply.Payload.Sum != googleapi.Checksum(reply.Payload.Data):
		return nil, googleapi.ErrChecksum
	}
	return reply.Payload.Data, nil
}
