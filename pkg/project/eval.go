package project

import (
	"context"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/input/jsonnet"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
)

// EvalOptions are the flags of `purser eval`.
type EvalOptions struct {
	Vars           map[string]string // for std.extVar; inventory() needs target
	SearchPaths    []string          // "." and "lib" if nil
	JSON           bool              // print as the jsonnet command does, and not as YAML
	KapitanQuoting bool
	Jsonnet        string // as in compile.Options
}

// Eval is `purser eval`: it returns what one Jsonnet file gives, as text, and the warnings. It reveals no ref.
func (p *Project) Eval(ctx context.Context, file string, o EvalOptions) (text []byte, warnings []*diag.Diagnostic, err error) {
	options := compile.Options{SearchPaths: o.SearchPaths, KapitanQuoting: o.KapitanQuoting, Jsonnet: o.Jsonnet, NoRevealEnv: true}
	warnings, err = p.wired().Lend(ctx, options, func(host input.Host) (err error) {
		text, err = evaluate(ctx, host, file, o)
		return err
	})
	return text, warnings, err
}

func evaluate(ctx context.Context, host input.Host, file string, o EvalOptions) ([]byte, error) {
	if o.JSON {
		text, err := jsonnet.EvaluateJSON(ctx, host, file, o.Vars)
		return append(text, '\n'), err
	}
	result, err := jsonnet.Evaluate(ctx, host, file, o.Vars)
	return codec.AppendYAML(nil, codec.YAMLStyle{FlatLists: true, Quoting: host.Settings().Quoting}, result), err
}
