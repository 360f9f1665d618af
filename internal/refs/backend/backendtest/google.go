package backendtest

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/json"
	"hash/crc32"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// GoogleRing is the key ring in which the fake has the keys first and second.
const GoogleRing = "projects/shop/locations/global/keyRings/refs/cryptoKeys/"

// Google fakes Cloud KMS v1's encrypt and decrypt, Secret Manager's access, and the token endpoint.
// The project shop has the secret db, globally and in europe-west3, whose only version is Document.
// Each key derives from its name, so what it encrypts can be kept as a fixture.
type Google struct {
	Log
	Vars Vars
}

// NewGoogle starts the fake. Its variables keep the library away from every other host.
func NewGoogle(t testing.TB) *Google {
	g := &Google{}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /token", g.token)
	mux.HandleFunc("/v1/", g.serve)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	credentials := must(json.Marshal(object{
		"type": "authorized_user", "client_id": "test-client", "client_secret": "test-client-secret",
		"refresh_token": "test-refresh-token", "quota_project_id": "billing", "token_uri": server.URL + "/token",
	}))
	g.Vars = Vars{
		"CLOUDSDK_API_ENDPOINT_OVERRIDES_CLOUDKMS":      server.URL + "/",
		"CLOUDSDK_API_ENDPOINT_OVERRIDES_SECRETMANAGER": server.URL,
		"GOOGLE_APPLICATION_CREDENTIALS":                WriteFile(t, "credentials.json", credentials),
		"GCE_METADATA_HOST":                             server.Listener.Addr().String(),
	}
	return g
}

func (g *Google) token(w http.ResponseWriter, r *http.Request) {
	if r.FormValue("refresh_token") != "test-refresh-token" {
		reply(w, http.StatusBadRequest, object{"error": "invalid_grant"})
		return
	}
	g.countLogin()
	reply(w, http.StatusOK, object{"access_token": accessToken, "token_type": "Bearer", "expires_in": 3600})
}

func (g *Google) serve(w http.ResponseWriter, r *http.Request) {
	status, body := g.answer(r)
	reply(w, status, body)
}

func (g *Google) answer(r *http.Request) (int, object) {
	refuse := func(status int, message string) (int, object) {
		return status, object{"error": object{"code": status, "message": message}}
	}
	if r.Header.Get("Authorization") != "Bearer "+accessToken || r.Header.Get("X-Goog-User-Project") != "billing" {
		return refuse(http.StatusUnauthorized, "invalid authentication credentials")
	}
	body, _ := io.ReadAll(r.Body)
	if status := g.record(r, body); status != 0 {
		return refuse(status, "cannot serve "+string(body))
	}
	if r.Method == http.MethodGet {
		if !regexp.MustCompile(`^/v1/projects/shop(/locations/europe-west3)?/secrets/db/versions/(1|latest):access$`).MatchString(r.URL.Path) {
			return refuse(http.StatusNotFound, "Secret not found or has no versions.")
		}
		return http.StatusOK, object{"payload": object{"data": []byte(Document), "dataCrc32c": crc([]byte(Document))}}
	}
	var request struct {
		Plaintext, Ciphertext             []byte
		PlaintextCrc32c, CiphertextCrc32c string
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&request) != nil || r.Header.Get("Content-Type") != "application/json" {
		return refuse(http.StatusBadRequest, "invalid JSON payload")
	}
	name, method, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/v1/"), ":")
	if method == "encrypt" {
		name = strings.TrimSuffix(name, "/cryptoKeyVersions/1")
	}
	if name != GoogleRing+"first" && name != GoogleRing+"second" {
		return refuse(http.StatusNotFound, "CryptoKey "+name+" not found")
	}
	secret := sha256.Sum256([]byte(name))
	key := must(cipher.NewGCMWithRandomNonce(must(aes.NewCipher(secret[:]))))
	switch {
	case method == "encrypt" && len(request.Plaintext) > 0 && len(request.Plaintext) <= 64<<10 && request.PlaintextCrc32c == crc(request.Plaintext):
		sealed := key.Seal(nil, nil, request.Plaintext, nil)
		return http.StatusOK, object{
			"name": name + "/cryptoKeyVersions/1", "ciphertext": sealed, "ciphertextCrc32c": crc(sealed),
			"verifiedPlaintextCrc32c": true, "protectionLevel": "SOFTWARE",
		}
	case method == "decrypt" && request.CiphertextCrc32c == crc(request.Ciphertext):
		opened, err := key.Open(nil, nil, request.Ciphertext, nil)
		if err != nil {
			return refuse(http.StatusBadRequest, "Decryption failed: the ciphertext is invalid.")
		}
		return http.StatusOK, object{"plaintext": opened, "plaintextCrc32c": crc(opened), "usedPrimary": true, "protectionLevel": "SOFTWARE"}
	}
	return refuse(http.StatusBadRequest, "invalid argument")
}

func crc(data []byte) string {
	return strconv.Itoa(int(crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli))))
}
