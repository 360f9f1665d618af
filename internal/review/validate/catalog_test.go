package validate

import (
	"testing"

	"github.com/purser-dev/purser/internal/files"
)

func TestEveryBuiltInKindCompiles(t *testing.T) {
	c, err := newCatalog(files.NewTree(t.TempDir()))
	if err != nil || len(c.builtin.Kinds["apps/v1"]) == 0 {
		t.Fatalf("there are no kinds: %v", err)
	}
	for apiVersion, kinds := range c.builtin.Kinds {
		for _, kind := range kinds {
			if _, err := c.schemaOf(t.Context(), c.find(kindID{apiVersion, kind})); err != nil {
				t.Errorf("%s %s: %v", apiVersion, kind, err)
			}
		}
	}
}
