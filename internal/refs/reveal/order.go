package reveal

import (
	"cmp"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/pkg/value"
)

// applyRanks orders kinds so that each comes after what it needs to be admitted or to start.
// Any other kind is a custom resource, which comes after the workload that may serve it.
// Webhooks are last: they would refuse every object while their server is starting.
func applyRanks() map[string]int {
	ranks := map[string]int{}
	for rank, kinds := range []string{
		"Namespace",
		"CustomResourceDefinition",
		"PriorityClass RuntimeClass StorageClass IngressClass ResourceQuota LimitRange NetworkPolicy PodDisruptionBudget",
		"ServiceAccount",
		"Secret ConfigMap PersistentVolume ClusterRole Role",
		"PersistentVolumeClaim ClusterRoleBinding RoleBinding Service",
		"DaemonSet Pod ReplicationController ReplicaSet Deployment StatefulSet Job CronJob",
		"HorizontalPodAutoscaler Ingress APIService " + customKind,
		"ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding MutatingWebhookConfiguration ValidatingWebhookConfiguration",
	} {
		for kind := range strings.FieldsSeq(kinds) {
			ranks[kind] = rank
		}
	}
	return ranks
}

const customKind = "*"

// inApplyOrder returns one file for each document of the YAML files, and for each item of a List.
func inApplyOrder(all []file) []file {
	type ranked struct {
		file
		rank int
	}
	var documents []ranked
	ranks := applyRanks()
	var add func(name string, document value.Value)
	add = func(name string, document value.Value) {
		kind, items := document.Get("kind").Text(), document.Items()
		if list := document.Get("items"); codec.IsObject(document) && strings.HasSuffix(kind, "List") && areObjects(list.Items()) {
			items = list.Items()
		}
		switch rank, known := ranks[kind]; {
		case areObjects(items):
			for _, item := range items {
				add(name, item)
			}
		case !document.IsNull():
			if !known || !isBuiltIn(document.Get("apiVersion").Text()) {
				rank = ranks[customKind]
			}
			documents = append(documents, ranked{file{name, yamlFormat, value.NewList(document)}, rank})
		}
	}
	for _, f := range all {
		for _, document := range f.content.Items() {
			add(f.name, document)
		}
	}
	slices.SortStableFunc(documents, func(a, b ranked) int { return cmp.Compare(a.rank, b.rank) })
	ordered := make([]file, len(documents))
	for i, d := range documents {
		ordered[i] = d.file
	}
	return ordered
}

// isBuiltIn tells Kubernetes' Service from Knative's.
func isBuiltIn(apiVersion string) bool {
	group, _, _ := strings.Cut(apiVersion, "/")
	return !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io")
}
