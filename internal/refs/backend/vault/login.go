package vault

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/pkg/diag"
)

const (
	tokenHint = "set VAULT_TOKEN, or run: vault login"
	// Kubernetes mounts a pod's token here.
	serviceAccountFile = "/var/run/secrets/kubernetes.io/serviceaccount/token"
)

func loginMethods() []string {
	return []string{"token", "userpass", "ldap", "approle", "github", "jwt", "kubernetes"}
}

// A login is the request that gets a token.
type login struct {
	user    string // ends its path
	role    string
	secrets map[string]string
	check   string // what to check if it is refused
}

// logIn gives the client its token.
func (c *client) logIn(ctx context.Context, target connection) error {
	env := c.service.Env
	if target.auth == "token" {
		token, err := userToken(env)
		c.useToken(token)
		return err
	}
	request, err := newLogin(env, target.auth)
	if err != nil {
		return err
	}
	c.credentials = slices.Collect(maps.Values(request.secrets))
	if request.role != "" {
		request.secrets["role"] = request.role
	}
	var reply struct {
		Auth struct {
			Token string `json:"client_token"`
		}
	}
	mount := "auth/" + cmp.Or(strings.TrimPrefix(strings.Trim(env.Get(mountVariable), "/"), "auth/"), target.auth)
	if err := c.put(ctx, mount+"/login/"+request.user, request.secrets, &reply); err != nil {
		return c.failure(err, "log you in by "+target.auth, "check "+request.check+", and that the method is enabled at "+mount, nil)
	}
	if reply.Auth.Token == "" {
		return diag.Newf("%s gave no token for the %s login", c.service.Name, target.auth).
			WithHint("if it asks for a second factor, run vault login and set " + methodVariable + "=token")
	}
	c.useToken(reply.Auth.Token)
	c.ownsToken = true
	return nil
}

func newLogin(env backend.Env, method string) (login, error) {
	lacks := func(what, hint string) (login, error) {
		return login{}, diag.Newf("Vault's %s login needs %s", method, what).WithHint(hint + ", or choose another login with " + methodVariable)
	}
	switch method {
	case "approle":
		role, secret := env.Get("VAULT_ROLE_ID"), env.Get("VAULT_SECRET_ID")
		if role == "" { // a role may be bound to no secret ID
			return lacks("VAULT_ROLE_ID", "set VAULT_ROLE_ID and VAULT_SECRET_ID")
		}
		return login{secrets: map[string]string{"role_id": role, "secret_id": secret}, check: "VAULT_ROLE_ID and VAULT_SECRET_ID"}, nil
	case "userpass", "ldap":
		user, password := env.Get("VAULT_USERNAME"), env.Get("VAULT_PASSWORD")
		if user == "" || password == "" {
			return lacks("a user and a password", "set VAULT_USERNAME and VAULT_PASSWORD")
		}
		return login{user: user, secrets: map[string]string{"password": password}, check: "VAULT_USERNAME and VAULT_PASSWORD"}, nil
	case "github":
		token, err := userToken(env)
		return login{secrets: map[string]string{"token": token}, check: "that VAULT_TOKEN is a GitHub token"}, err
	}
	token, err := signedToken(env, method)
	if err != nil {
		return lacks("a JSON web token: "+err.Error(), "set VAULT_JWT or VAULT_JWT_FILE")
	}
	role := cmp.Or(env.Get("VAULT_ROLE"), env.Get("VAULT_ROLE_ID")) // vals reads the second; jwt may have a default role
	return login{role: role, secrets: map[string]string{"jwt": token}, check: "VAULT_ROLE and the JSON web token"}, nil
}

// signedToken names no file in an error, since the variable for it may hold the token.
func signedToken(env backend.Env, method string) (string, error) {
	token, file := strings.TrimSpace(env.Get("VAULT_JWT")), env.Path(env.Get("VAULT_JWT_FILE"))
	switch {
	case token != "":
		return token, nil
	case file == "" && method != "kubernetes":
		return "", errors.New("none is set")
	}
	content, err := os.ReadFile(cmp.Or(file, serviceAccountFile))
	if err != nil {
		return "", fmt.Errorf("cannot read its file: %w", files.Cause(err))
	}
	return strings.TrimSpace(string(files.Text(content))), nil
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
		return "", diag.Newf("found no Vault token").WithHint(tokenHint)
	}
	path := filepath.Join(home, ".vault-token")
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return "", diag.Newf("the Vault token file %s is a symbolic link, and was not read", path).WithHint(tokenHint)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", diag.Newf("found no Vault token: %w", err).WithHint(tokenHint)
	}
	token := strings.TrimSpace(string(content))
	if token == "" {
		return "", diag.Newf("found no Vault token: %s is empty", path).WithHint(tokenHint)
	}
	return token, nil
}
