//go:build tools

package main

// Their source is read, not linked. The imports keep them in go.mod.
import (
	_ "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	_ "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
)
