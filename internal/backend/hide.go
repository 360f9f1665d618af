package backend

import (
	"encoding/base64"
	"encoding/json"
	"strings"
)

// Hiding anything shorter would garble messages, and show the secret by its gaps.
const shortestHidden = 4

// Hide removes secrets from what a server or program said, which may repeat its request.
// It knows each one as text, as base64 and as a JSON string, and each line of it.
func Hide(said string, secrets ...string) string {
	for _, secret := range secrets {
		quoted, _ := json.Marshal(secret)
		forms := []string{
			base64.RawStdEncoding.EncodeToString([]byte(secret)),
			base64.RawURLEncoding.EncodeToString([]byte(secret)),
			string(quoted[1 : len(quoted)-1]),
		}
		for _, form := range append(forms, strings.Split(secret, "\n")...) {
			if form = strings.TrimSpace(form); len(form) >= shortestHidden {
				said = strings.ReplaceAll(said, form, "[hidden]")
			}
		}
	}
	return said
}
