package project

import "github.com/purser-dev/purser/pkg/refs"

func newRegistry(string, func(string) (string, bool)) (*refs.Registry, error) {
	return refs.NewRegistry(), nil
}
