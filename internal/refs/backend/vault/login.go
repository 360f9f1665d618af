package vault

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/purser-dev/purser/internal/refs/backend"
)

const tokenHint = "set VAULT_TOKEN, or run: vault login"

// logIn gives the client its token. Each method is at its default mount.
func (c *client) logIn(ctx context.Context, method string) error {
	env := c.service.Env
	switch method {
	case "approle":
		role, secret := env.Get("VAULT_ROLE_ID"), env.Get("VAULT_SECRET_ID")
		if role == "" { // a role may be bound to no secret ID
			return backend.Errorf("Vault's approle login needs VAULT_ROLE_ID").WithHint("set VAULT_ROLE_ID and VAULT_SECRET_ID")
		}
		return c.exchange(ctx, method, "", map[string]string{"role_id": role, "secret_id": secret}, "check VAULT_ROLE_ID and VAULT_SECRET_ID")
	case "userpass", "ldap":
		user, password := env.Get("VAULT_USERNAME"), env.Get("VAULT_PASSWORD")
		if user == "" || password == "" {
			return backend.Errorf("Vault's %s login needs a user and a password", method).WithHint("set VAULT_USERNAME and VAULT_PASSWORD")
		}
		return c.exchange(ctx, method, user, map[string]string{"password": password}, "check VAULT_USERNAME and VAULT_PASSWORD")
	}
	token, err := userToken(env)
	if err != nil {
		return err
	}
	if method == "github" {
		return c.exchange(ctx, method, "", map[string]string{"token": token}, "check that VAULT_TOKEN is a GitHub token")
	}
	c.useToken(token)
	return nil
}

func (c *client) exchange(ctx context.Context, method, user string, credentials map[string]string, hint string) error {
	for _, credential := range credentials {
		c.credentials = append(c.credentials, credential)
	}
	var reply struct {
		Auth struct {
			Token string `json:"client_token"`
		}
	}
	if err := c.put(ctx, "auth/"+method+"/login/"+user, credentials, &reply); err != nil {
		return c.failure(err, "log you in by "+method, hint+", and that the method is enabled at auth/"+method, nil)
	}
	if reply.Auth.Token == "" {
		return backend.Errorf("%s gave no token for the %s login", c.service.Name, method).
			WithHint("if it asks for a second factor, run vault login and use auth: token")
	}
	c.useToken(reply.Auth.Token)
	return nil
}

func (c *client) useToken(token string) {
	c.api.SetToken(token)
	c.credentials = append(c.credentials, token)
}

func userToken(env backend.Env) (string, error) {
	if token := strings.TrimSpace(env.Get("VAULT_TOKEN")); token != "" {
		return token, nil
	}
	home := cmp.Or(env.Get("HOME"), env.Get("USERPROFILE"))
	if home == "" {
		return "", backend.Errorf("found no Vault token").WithHint(tokenHint)
	}
	path := filepath.Join(home, ".vault-token")
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return "", backend.Errorf("the Vault token file %s is a symbolic link, and was not read", path).WithHint(tokenHint)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", backend.Errorf("found no Vault token: %w", err).WithHint(tokenHint)
	}
	token := strings.TrimSpace(string(content))
	if token == "" {
		return "", backend.Errorf("found no Vault token: %s is empty", path).WithHint(tokenHint)
	}
	return token, nil
}
