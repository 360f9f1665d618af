package vault

import "github.com/purser-dev/purser/pkg/refs"

// Traits name the variables from which an embedded ref takes its unset settings.
func (engine) Traits() refs.Traits {
	return refs.Traits{Variables: []string{
		"VAULT_ADDR", "VAULT_SKIP_VERIFY", "VAULT_CLIENT_KEY", "VAULT_CLIENT_CERT", "VAULT_CACERT", "VAULT_CAPATH", "VAULT_NAMESPACE",
	}}
}
