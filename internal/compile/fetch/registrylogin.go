package fetch

import (
	"context"
	"net"
	"net/url"
	"os"
	"strings"

	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
)

// A registryLogin answers a registry that asks who is there.
type registryLogin struct {
	fromEnv   func(host string, plainHTTP bool) bool
	plainHTTP bool
	trouble   string // why a login that the user may have was not used
}

// credential prefers what docker login stored for the host. A public artifact needs none, so nothing here fails.
func (l *registryLogin) credential(ctx context.Context, host string) (credential auth.Credential, _ error) {
	store, err := credentials.NewStoreFromDocker(credentials.StoreOptions{})
	if err == nil {
		credential, err = credentials.Credential(store)(ctx, host)
	}
	if err != nil {
		l.trouble = "docker's logins cannot be read: " + err.Error()
	} else if credential != auth.EmptyCredential {
		return credential, nil
	}
	credential = auth.Credential{Username: os.Getenv("OCI_USERNAME"), Password: os.Getenv("OCI_PASSWORD")}
	if credential.Username == "" || credential.Password == "" {
		return auth.EmptyCredential, nil
	}
	if !l.fromEnv(host, l.plainHTTP) {
		l.trouble = strings.TrimSpace(l.trouble + "\nOCI_PASSWORD was not sent, since OCI_REGISTRY does not name " + host)
		return auth.EmptyCredential, nil
	}
	return credential, nil
}

// mayUseEnvLogin reports whether OCI_PASSWORD is meant for a host. Without OCI_REGISTRY, that is
// clear only if the inventory names no other registry, and the password would not cross a network in plain text.
func (s *state) mayUseEnvLogin(host string, plainHTTP bool) bool {
	isHost := func(source string) bool {
		name, _, _ := strings.Cut(source, "/")
		return registry.Reference{Registry: name}.Host() == host
	}
	if named := os.Getenv("OCI_REGISTRY"); named != "" {
		return isHost(named)
	}
	declared, _ := s.declared()
	for _, it := range declared {
		if it.Type == "oci" && !isHost(it.Source) {
			return false
		}
	}
	name := (&url.URL{Host: host}).Hostname()
	return !plainHTTP || name == "localhost" || net.ParseIP(name).IsLoopback()
}
