package project

import (
	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/internal/refs/backend/builtin"
	"github.com/purser-dev/purser/pkg/refs"
)

func newRegistry(dir string, lookupEnv func(string) (string, bool)) (*refs.Registry, error) {
	registry := refs.NewRegistry()
	return registry, builtin.Register(registry, backend.Env{Dir: dir, Lookup: lookupEnv})
}
