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
	"regexp"
	"slices"
	"strconv"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/purser-dev/purser/internal/compile/fetch/lockfile"
	"github.com/purser-dev/purser/pkg/diag"
)

// The size of manifest that the distribution specification asks registries and clients to accept.
const maxManifestBytes = 4 << 20

// An artifact is a manifest in a registry. Each layer is downloaded when an item first needs it.
type artifact struct {
	*Fetcher
	digest     string
	login      *registryLogin
	repository *remote.Repository
	layers     []ocispec.Descriptor
	dir        string
}

func (s *state) openArtifact(ctx context.Context, it *item, dir string) (source, error) {
	a := artifact{Fetcher: s.Fetcher, dir: dir, login: &registryLogin{fromEnv: s.mayUseEnvLogin}}
	if err := a.connect(it); err != nil {
		return nil, err
	}
	descriptor, body, err := a.repository.FetchReference(ctx, cmp.Or(it.want.Resolved, a.repository.Reference.ReferenceOrDefault()))
	if errors.Is(err, errdef.ErrNotFound) && it.locked != nil {
		return nil, notAsLocked("the registry no longer has " + it.want.Resolved)
	} else if err != nil {
		return nil, a.registryError(it, err)
	}
	a.digest = descriptor.Digest.String()
	defer body.Close()
	if descriptor.Size > maxManifestBytes {
		return nil, fmt.Errorf("its manifest is over the limit of %d MiB", maxManifestBytes>>20)
	}
	text, err := content.ReadAll(body, descriptor)
	if err != nil {
		return nil, a.registryError(it, err)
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

func (a artifact) resolution() lockfile.Resolution { return lockfile.Resolution{Resolved: a.digest} }

func (a *artifact) connect(it *item) (err error) {
	if a.repository, err = remote.NewRepository(it.url); err != nil {
		return it.errorAt("source", "%w", err).WithHint("write HOST/REPOSITORY:TAG")
	}
	config, err := tlsConfig(it)
	a.login.plainHTTP, a.repository.PlainHTTP = it.insecure, it.insecure
	a.repository.Client = &auth.Client{Client: a.client(config, nil), Cache: auth.NewCache(), Credential: a.login.credential}
	return err
}

func tlsConfig(it *item) (*tls.Config, error) {
	if it.caFile == "" {
		return &tls.Config{InsecureSkipVerify: it.skipVerify}, nil
	}
	text, err := os.ReadFile(it.caFile)
	if err != nil {
		return nil, it.errorAt("tls_verify", "%w", err).WithHint("tls_verify is true, false or the path of a CA file")
	}
	authorities := x509.NewCertPool()
	if !authorities.AppendCertsFromPEM(text) {
		return nil, it.errorAt("tls_verify", "%s holds no PEM certificate", it.caFile)
	}
	return &tls.Config{RootCAs: authorities}, nil
}

func (a artifact) registryError(it *item, err error) error {
	response, answered := errors.AsType[*errcode.ErrorResponse](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	const loginHint = "check the repository's name, and log in with docker login, or with OCI_USERNAME, OCI_PASSWORD and OCI_REGISTRY for their host"
	switch {
	case errors.Is(err, errdef.ErrNotFound):
		return it.errorAt("source", "the registry does not have it").WithHint("check the repository's name and the tag")
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		return it.errorAt("source", "the registry asks for a login").WithDetail(a.login.trouble).WithHint(loginHint)
	case answered:
		failure := it.errorAt("source", "the registry answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
		if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden {
			return failure.WithDetail(a.login.trouble).WithHint(loginHint)
		}
		return failure
	case errors.Is(err, http.ErrSchemeMismatch):
		return it.errorAt("source", "the registry does not use TLS").WithHint("to allow plain HTTP, set insecure: true")
	case untrusted:
		return it.errorAt("source", "%w", a.networkError(err)).WithHint("for a private authority, set tls_verify to its CA file")
	}
	return a.networkError(err)
}

func (a artifact) payload(ctx context.Context, it *item, dir string) (*payload, error) {
	u, err := newUnpacker(dir, a.limits)
	if err != nil {
		return nil, err
	}
	defer u.root.Close()
	wanted := it.MediaType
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
			err = addPlainLayer(u, layer, path)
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
	return folderPayload(dir, it, selection{"subpath", it.Subpath}, a.limits)
}

var tarType = regexp.MustCompile(`\btar([+.]\w+)?$`)

// addPlainLayer saves a layer that is no archive. oras gives the type tar to any file that it pushes, with a title.
func addPlainLayer(u *unpacker, layer ocispec.Descriptor, path string) error {
	title := layer.Annotations[ocispec.AnnotationTitle]
	if tarType.MatchString(layer.MediaType) && (title == "" || !strings.HasSuffix(layer.MediaType, "tar")) {
		return diag.Newf("its layer of type %s cannot be unpacked", layer.MediaType).
			WithHint("a tar archive may be compressed with gzip, bzip2 or xz; media_type can leave this layer out")
	}
	return u.plainFile(cmp.Or(title, layer.Digest.String()), path)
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
