package fetch

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/purser-dev/purser/pkg/value"
)

// The size of manifest that the distribution specification asks registries and clients to accept.
const maxManifestBytes = 4 << 20

// An artifact is a manifest in a registry. Each layer is downloaded when an item first needs it.
type artifact struct {
	*fetcher
	repository *remote.Repository
	layers     []ocispec.Descriptor
	dir        string
}

func (f *fetcher) openArtifact(ctx context.Context, it *item, dir string) (source, error) {
	repository, err := f.connect(it)
	if err != nil {
		return nil, err
	}
	a := artifact{fetcher: f, repository: repository, dir: dir}
	descriptor, body, err := repository.FetchReference(ctx, repository.Reference.ReferenceOrDefault())
	if err != nil {
		return nil, f.registryError(it, err)
	}
	defer body.Close()
	if descriptor.Size > maxManifestBytes {
		return nil, fmt.Errorf("its manifest is over the limit of %d MiB", maxManifestBytes>>20)
	}
	text, err := content.ReadAll(body, descriptor)
	if err != nil {
		return nil, f.registryError(it, err)
	}
	var manifest ocispec.Manifest
	if err := json.Unmarshal(text, &manifest); err != nil {
		return nil, fmt.Errorf("its manifest is not valid: %w", err)
	}
	if a.layers = manifest.Layers; len(a.layers) == 0 {
		return nil, it.errorAt("source", "its manifest, of type %s, has no layers", descriptor.MediaType).
			WithHint("if it is an index, name one of its manifests: HOST/REPOSITORY@DIGEST")
	}
	return a, nil
}

func (f *fetcher) connect(it *item) (*remote.Repository, error) {
	repository, err := remote.NewRepository(it.source)
	if err != nil {
		return nil, it.errorAt("source", "%w", err).WithHint("write HOST/REPOSITORY:TAG")
	}
	config, err := f.tlsConfig(it)
	if err != nil {
		return nil, err
	}
	client := &auth.Client{Client: &http.Client{Transport: f.transport(config)}, Cache: auth.NewCache()}
	if user, password := os.Getenv("OCI_USERNAME"), os.Getenv("OCI_PASSWORD"); user != "" && password != "" {
		client.Credential = auth.StaticCredential(repository.Reference.Registry, auth.Credential{Username: user, Password: password})
	} else {
		client.Credential = dockerLogin
	}
	repository.Client, repository.PlainHTTP = client, it.entry.Get("insecure").Bool()
	return repository, nil
}

// dockerLogin returns what docker login stored. A public artifact needs none, so a store that cannot be read counts as empty.
func dockerLogin(ctx context.Context, host string) (auth.Credential, error) {
	if store, err := credentials.NewStoreFromDocker(credentials.StoreOptions{}); err == nil {
		if credential, err := credentials.Credential(store)(ctx, host); err == nil {
			return credential, nil
		}
	}
	return auth.EmptyCredential, nil
}

func (f *fetcher) tlsConfig(it *item) (*tls.Config, error) {
	verify := it.entry.Get("tls_verify")
	if verify.Kind() != value.String {
		return &tls.Config{InsecureSkipVerify: verify.Kind() == value.Bool && !verify.Bool()}, nil
	}
	text, err := os.ReadFile(absolute(f.Dir, verify.Text()))
	if err != nil {
		return nil, it.errorAt("tls_verify", "%w", err).WithHint("tls_verify is true, false or the path of a CA file")
	}
	authorities := x509.NewCertPool()
	if !authorities.AppendCertsFromPEM(text) {
		return nil, it.errorAt("tls_verify", "%s holds no PEM certificate", verify.Text())
	}
	return &tls.Config{RootCAs: authorities}, nil
}

func (f *fetcher) registryError(it *item, err error) error {
	response, answered := errors.AsType[*errcode.ErrorResponse](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	const loginHint = "check the repository's name, and log in with OCI_USERNAME and OCI_PASSWORD or with docker login"
	switch {
	case errors.Is(err, errdef.ErrNotFound):
		return it.errorAt("source", "the registry does not have it").WithHint("check the repository's name and the tag")
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		return it.errorAt("source", "the registry asks for a login").WithHint(loginHint)
	case answered:
		failure := it.errorAt("source", "the registry answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
		if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden {
			return failure.WithHint(loginHint)
		}
		return failure
	case errors.Is(err, http.ErrSchemeMismatch):
		return it.errorAt("source", "the registry does not use TLS").WithHint("to allow plain HTTP, set insecure: true")
	case untrusted:
		return it.errorAt("source", "%w", f.networkError(err)).WithHint("for a private authority, set tls_verify to its CA file")
	}
	return f.networkError(err)
}

func (a artifact) payload(ctx context.Context, it *item, dir string) (*payload, error) {
	u, err := newUnpacker(dir, a.limits)
	if err != nil {
		return nil, err
	}
	defer u.root.Close()
	wanted := it.text("media_type")
	var types []string
	for i, layer := range a.layers {
		types = append(types, layer.MediaType)
		if wanted != "" && layer.MediaType != wanted {
			continue
		}
		path := filepath.Join(a.dir, "layer-"+strconv.Itoa(i))
		if err := a.pullLayer(ctx, it, layer, path); err != nil {
			return nil, a.registryError(it, err)
		}
		if err = u.tar(ctx, path); errors.Is(err, errOtherFormat) {
			err = u.plainFile(cmp.Or(layer.Annotations[ocispec.AnnotationTitle], layer.Digest.String()), path)
		}
		if err != nil {
			return nil, err
		}
	}
	if wanted != "" && !slices.Contains(types, wanted) {
		slices.Sort(types)
		return nil, it.errorAt("media_type", "it has no layer of type %s", wanted).
			WithHint("its layers are of type " + strings.Join(slices.Compact(types), ", "))
	}
	return folderPayload(dir, it, "subpath", a.limits)
}

// pullLayer saves a layer at path, unless an earlier item has.
func (a artifact) pullLayer(ctx context.Context, it *item, layer ocispec.Descriptor, path string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	if err := layer.Digest.Validate(); err != nil {
		return fmt.Errorf("its manifest is not valid: %w", err)
	}
	body, err := a.repository.Fetch(ctx, layer)
	if err != nil {
		return err
	}
	defer body.Close()
	verified := content.NewVerifyReader(body, layer)
	if err := a.save(it, path+".part", verified, layer.Size); err != nil {
		return err
	}
	if err := verified.Verify(); err != nil {
		return fmt.Errorf("layer %s is damaged: %w", layer.Digest, err)
	}
	return os.Rename(path+".part", path)
}
