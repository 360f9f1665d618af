package examples

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	apps "k8s.io/api/apps/v1"
	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/json"

	"github.com/purser-dev/purser/internal/proc/proctest"
)

// decodeAll reads the compiled manifests as the API server does: an unknown field or a wrong type is an error.
func (c checkout) decodeAll() (objects []runtime.Object, err error) {
	scheme := runtime.NewScheme()
	c.must(core.AddToScheme(scheme))
	c.must(apps.AddToScheme(scheme))
	decoder := json.NewSerializerWithOptions(json.DefaultMetaFactory, scheme, scheme, json.SerializerOptions{Yaml: true, Strict: true})
	err = fs.WalkDir(os.DirFS(c.dir), "compiled", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		for document := range strings.SplitSeq(string(c.read(name)), "\n---\n") {
			object, _, err := decoder.Decode([]byte(document), nil, nil)
			if err != nil {
				return err
			}
			objects = append(objects, object)
		}
		return nil
	})
	return objects, err
}

func TestShopIsValidForKubernetes(t *testing.T) {
	c := checkOut(t, "shop")
	c.run("purser lint --fail-on-warning; purser compile", "KAPITAN_VAR_image_tag=1234e56")
	objects, err := c.decodeAll()
	c.must(err)
	var replicas []int32
	for _, object := range objects {
		if deployment, ok := object.(*apps.Deployment); ok {
			replicas = append(replicas, *deployment.Spec.Replicas)
			if image := deployment.Spec.Template.Spec.Containers[0].Image; !strings.HasSuffix(image, ":1234e56") {
				t.Errorf("the image is %s", image)
			}
		}
	}
	if len(objects) != 9 || [3]int32(replicas) != [3]int32{1, 3, 2} {
		t.Errorf("%d objects, with replicas %v", len(objects), replicas)
	}
}

func TestPlatformIsValidForKubernetesOnlyWithSafeQuoting(t *testing.T) {
	proctest.Need(t, "helm")
	proctest.Need(t, "kustomize")
	c := checkOut(t, "platform")
	c.run("purser compile")
	if objects, err := c.decodeAll(); err != nil || len(objects) == 0 {
		t.Errorf("%d objects, %v", len(objects), err)
	}
	c.run("purser compile --quoting kapitan")
	if _, err := c.decodeAll(); err == nil || !strings.Contains(err.Error(), "of type string") {
		t.Errorf("the example shows no fault in Kapitan's bytes: %v", err)
	}
}
