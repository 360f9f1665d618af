// Package kubecheck reads the examples' output with Kubernetes' own types. It is a module of its own,
// so that a program which imports purser gets no minimum version of Kubernetes from it.
package kubecheck

import (
	"os"
	"strings"
	"testing"

	apps "k8s.io/api/apps/v1"
	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/json"

	"github.com/purser-dev/purser/internal/proc/proctest"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/project"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// compileAndDecode reads an example's manifests as the API server does: an unknown field or a wrong type is an error.
func compileAndDecode(t *testing.T, example string, options compile.Options) (objects []runtime.Object, err error) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("../"+example)))
	p, err := project.Open(project.Options{Dir: dir})
	must(t, err)
	options.NoCache = true
	result, err := p.Compile(t.Context(), options)
	must(t, err)

	scheme := runtime.NewScheme()
	must(t, core.AddToScheme(scheme))
	must(t, apps.AddToScheme(scheme))
	decoder := json.NewSerializerWithOptions(json.DefaultMetaFactory, scheme, scheme, json.SerializerOptions{Yaml: true, Strict: true})
	for _, change := range result.Changes {
		data, err := os.ReadFile(dir + "/compiled/" + change.Path)
		must(t, err)
		for document := range strings.SplitSeq(string(data), "\n---\n") {
			object, _, err := decoder.Decode([]byte(document), nil, nil)
			if err != nil {
				return nil, err
			}
			objects = append(objects, object)
		}
	}
	return objects, nil
}

func TestShopIsValidForKubernetes(t *testing.T) {
	t.Setenv("KAPITAN_VAR_image_tag", "1234e56")
	objects, err := compileAndDecode(t, "shop", compile.Options{})
	must(t, err)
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
	if objects, err := compileAndDecode(t, "platform", compile.Options{}); err != nil || len(objects) == 0 {
		t.Errorf("%d objects, %v", len(objects), err)
	}
	if _, err := compileAndDecode(t, "platform", compile.Options{KapitanQuoting: true}); err == nil || !strings.Contains(err.Error(), "of type string") {
		t.Errorf("the example shows no fault in Kapitan's bytes: %v", err)
	}
}
