package omegaconf

import (
	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/inventory/omegaconf/python"
	"github.com/purser-dev/purser/internal/inventory/omegaconf/tree"
)

// A host is the tree.Host of one class or target. It notes what resolvers read.
type host struct {
	inv     *Inventory
	reads   []files.Read
	session *python.Session // nil until a resolver is called
}

func (h *host) LookupEnv(name string) (string, bool) { return h.inv.options.LookupEnv(name) }

func (h *host) Quoting() codec.Quoting { return h.inv.options.Quoting }

func (h *host) ReadFile(path string) (data []byte, found bool, err error) {
	path = h.inv.Abs(path)
	if h.reads = append(h.reads, files.Read{Op: files.OpContent, Path: path}); !h.inv.IsFile(path) {
		return nil, false, nil
	}
	data, err = h.inv.ReadFile(path)
	return data, true, err
}

func (h *host) Custom(c *tree.Call) (tree.Operand, bool, error) {
	if h.session == nil {
		h.session = h.inv.custom().NewSession()
	}
	switch {
	case !h.inv.custom().MayDefine(c.Name):
		return tree.Operand{}, false, nil
	case !h.inv.options.NoCode:
		return h.session.Call(c)
	case tree.IsBuiltin(c.Name):
		return tree.Operand{}, false, nil
	}
	return tree.Operand{}, true, c.Unknowable()
}

func (h *host) CustomNames() []string { return h.session.Names() }

func (h *host) outcome() (outcome model.Target) {
	if h.session != nil {
		outcome = h.session.Outcome()
	}
	if h.reads != nil {
		outcome.Reads = append(outcome.Reads, h.reads)
	}
	return outcome
}
