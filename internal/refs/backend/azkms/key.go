package azkms

import (
	"net/url"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/refs/backend"
)

const keyHint = "write https://NAME.vault.azure.net/keys/KEY/VERSION"

type keyID struct{ host, name, version string }

// parseKey reads a key's URL, whose scheme is optional.
func parseKey(text string) (keyID, error) {
	address, err := url.Parse("https://" + strings.TrimPrefix(text, "https://"))
	if err == nil && address.Host != "" && address.User == nil {
		rest, isKey := strings.CutPrefix(address.Path, "/keys/")
		name, version, _ := strings.Cut(rest, "/")
		if isKey && name != "" && !strings.Contains(version, "/") && !strings.Contains(rest, ".") {
			return keyID{address.Host, name, version}, nil
		}
	}
	return keyID{}, backend.Errorf("%q is not the URL of an Azure Key Vault key", text).WithHint(keyHint)
}

// inAzure reports whether the host is a vault or a managed HSM in one of Azure's clouds.
func (k keyID) inAzure() bool {
	labels := strings.SplitN(strings.ToLower(strings.TrimSuffix(k.host, ":443")), ".", 3)
	return len(labels) == 3 && slices.Contains([]string{"vault", "managedhsm"}, labels[1]) &&
		slices.Contains([]string{"azure.net", "azure.cn", "usgovcloudapi.net"}, labels[2])
}
