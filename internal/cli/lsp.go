package cli

import (
	"context"

	"github.com/purser-dev/purser/internal/config"
	"github.com/purser-dev/purser/internal/lsp"
)

func lspCommand() command {
	return command{
		name:        "lsp",
		summary:     "be an editor's language server for the inventory, on standard input and output",
		examples:    []string{"purser lsp"},
		flags:       []config.Flag{config.Ignored("stdio", config.SwitchKind)}, // which some editors add
		ownSettings: true,
		run:         func(ctx context.Context, in *invocation) error { return lsp.Serve(ctx, in.In, in.Out, in.Err) },
	}
}
