package envref

import (
	"strings"
	"testing"
)

func TestNamesSecret(t *testing.T) {
	const secret = "password db_password DB_PASSWORD dbPassword dbpassword prod/api-key apiKey APIKey APIKEY myAPIKeyID tls.key " +
		"tokens/ci github_token secret clientSecret aws_credentials pw password2 key1 ssh_keys"
	const public = "image_tag monkey keyboard keycloak_url KeycloakURL compass tokenizer secretary passenger_count region hotkey"
	for paths, want := range map[string]bool{secret: true, public: false} {
		for path := range strings.FieldsSeq(paths) {
			if NamesSecret(path) != want {
				t.Errorf("NamesSecret(%q) is not %v", path, want)
			}
		}
	}
}

func TestLooksSecret(t *testing.T) {
	for value, want := range map[string]bool{
		"-----BEGIN PRIVATE KEY-----\nMC4":           true,
		"cert\n-----BEGIN OPENSSH PRIVATE KEY-----":  true,
		"-----BEGIN PGP PRIVATE KEY BLOCK-----":      true,
		"postgres://app:s3cret@db:5432/app":          true,
		"redis://:s3cret@cache":                      true,
		"amqp://app:a/b+c@queue":                     true,
		"jdbc:postgresql://db/app?user=a&password=b": true,
		"-----BEGIN PUBLIC KEY-----":                 false,
		"https://example.com:8443/@ann":              false,
		"ssh://git@example.com:22/repo":              false,
		"oci://registry:5000/shop@sha256:00":         false,
		"nginx:1.27@sha256:00":                       false,
	} {
		if LooksSecret(value) != want {
			t.Errorf("LooksSecret(%q) is not %v", value, want)
		}
	}
}
