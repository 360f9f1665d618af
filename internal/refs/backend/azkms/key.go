package azkms

import (
	"net/url"
	"strings"

	"github.com/purser-dev/purser/pkg/diag"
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
	return keyID{}, diag.Newf("%q is not the URL of an Azure Key Vault key", text).WithHint(keyHint)
}
