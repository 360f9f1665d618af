package vault

import (
	"cmp"
	"maps"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

const (
	// vals reads these two as well.
	methodVariable = "VAULT_AUTH_METHOD"
	mountVariable  = "VAULT_LOGIN_MOUNT_POINT"

	trustedVariable = "PURSER_VAULT_ADDRS"
)

// A connection is everything that makes one client differ from another.
type connection struct {
	addr, namespace, auth                 string
	caCert, caPath, clientCert, clientKey string
	skipVerify                            bool
}

// connection completes a ref's settings from the user's environment.
func (e engine) connection(stored params) (connection, error) {
	p := maps.Clone(stored)
	for _, key := range tlsFiles() {
		if _, err := os.Stat(e.env.Path(p.text(key))); err != nil && e.hasOwn(key) {
			delete(p, key) // it is a path on the writer's machine
		}
	}
	if err := p.fill(e.env, p.unset); err != nil {
		return connection{}, err
	}
	if method := e.env.Get(methodVariable); method != "" {
		p["auth"] = value.NewString(method)
	}
	c := connection{
		addr: strings.TrimRight(p.text("addr"), "/"), namespace: p.text("namespace"), auth: p.text("auth"),
		caCert: e.env.Path(p.text("cacert")), caPath: e.env.Path(p.text("capath")),
		clientCert: e.env.Path(p.text("client_cert")), clientKey: e.env.Path(p.text("client_key")),
		skipVerify: p["skip_verify"].Bool(),
	}
	where := "parameters.kapitan.secrets." + e.typeName
	switch address, err := url.Parse(c.addr); {
	case c.auth == "":
		return c, diag.Newf("no Vault login method is set").WithHint("set auth in " + where + " or " + methodVariable + ", or pass --vault-auth to purser refs")
	case !slices.Contains(loginMethods(), c.auth):
		return c, invalid(p["auth"], "unknown Vault login method %q", c.auth).
			WithHint(cmp.Or(suggest.Hint(c.auth, loginMethods()), "use one of "+strings.Join(loginMethods(), ", ")))
	case c.addr == "":
		return c, diag.Newf("no Vault address is set").WithHint("set VAULT_ADDR")
	case err != nil || !slices.Contains([]string{"https", "http", "unix"}, address.Scheme):
		return c, invalid(p["addr"], "the Vault address is not a URL").WithHint("write it as https://vault.example.com:8200")
	}
	return c, nil
}

// hasOwn reports whether the environment has something in place of one of the tlsFiles.
func (e engine) hasOwn(key string) bool {
	if key == "cacert" || key == "capath" {
		return cmp.Or(e.env.Get("VAULT_CACERT"), e.env.Get("VAULT_CAPATH"), e.env.Get("VAULT_CACERT_BYTES")) != ""
	}
	return e.env.Get(variable(key)) != ""
}

// effective returns a connection setting, or else its variable, in a form that can be compared.
func (e engine) effective(p params, key string) string {
	return trimmed(cmp.Or(p.text(key), e.env.Get(variable(key))))
}

func trimmed(text string) string { return strings.TrimRight(text, "/") }

// recordParams returns the settings with which a ref is read, if it may be trusted with the user's credentials.
func (e engine) recordParams(record refs.Record) (params, error) {
	p, err := e.storedParams(record)
	switch {
	case err != nil:
		return nil, err
	case record.Embedded:
		return p, e.distrust(p)
	case !e.isKnown(trimmed(p.text("addr")), record.Settings):
		return nil, invalid(p["addr"], "the ref file has the Vault addr %q, and VAULT_ADDR does not", withoutPassword(p.text("addr"))).
			WithHint("a ref file may not choose who receives your credentials; if you trust that server, set VAULT_ADDR to it or list it in " +
				trustedVariable + "; if it is another name of yours, delete the line")
	}
	return p, nil
}

// isKnown reports whether the user or the inventory names the server that a ref file does.
func (e engine) isKnown(addr string, settings value.Value) bool {
	target, _ := e.parse(settings)
	own := e.env.Get(variable("addr"))
	listed := strings.Fields(strings.ReplaceAll(e.env.Get(trustedVariable), ",", " "))
	if slices.ContainsFunc(append(listed, "", own, target.text("addr")), func(known string) bool { return trimmed(known) == addr }) {
		return true
	}
	// With no address set, Vault's own program also sends the token to this machine.
	address, err := url.Parse(addr)
	return own == "" && err == nil && (address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback())
}

// distrust leaves the environment to say who receives credentials, and over what kind of connection.
func (e engine) distrust(p params) error {
	pinned := []string{"addr"}
	if cmp.Or(e.env.Get(methodVariable), p.text("auth")) != "token" { // each namespace has its own login methods, which may pass a password on
		pinned = append(pinned, "namespace")
	}
	for _, key := range pinned {
		if named := p.text(key); named != "" && trimmed(named) != trimmed(e.env.Get(variable(key))) {
			return diag.Newf("the embedded tag has the Vault %s %q, and %s does not", key, withoutPassword(named), variable(key)).
				WithHint("a manifest may not choose who receives your credentials; if you trust it, set " + variable(key) + " to that")
		}
	}
	for _, key := range append(tlsFiles(), "skip_verify") {
		delete(p, key)
	}
	return nil
}

func withoutPassword(addr string) string {
	if address, err := url.Parse(addr); err == nil && address.User != nil {
		return address.Redacted()
	}
	return addr
}
