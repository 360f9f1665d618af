package engine

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/compile/cache"
	"github.com/purser-dev/purser/pkg/compile"
)

// options are the caller's, with their defaults.
type options struct{ compile.Options }

func (o options) searchPaths() []string {
	if o.SearchPaths == nil {
		return []string{".", "lib"}
	}
	return o.SearchPaths
}

// SearchPaths returns the folders in which a compile with these options looks for input paths.
func SearchPaths(o compile.Options) []string { return options{o}.searchPaths() }

func (o options) workers() int { return cmp.Or(max(o.Parallelism, 0), runtime.GOMAXPROCS(0)) }

func (o options) styles() (codec.YAMLStyle, codec.JSONStyle, error) {
	indent := max(cmp.Or(o.Indent, 2), 0)
	yaml := codec.YAMLStyle{Indent: indent, NullAsEmpty: o.NullAsEmpty}
	if o.KapitanQuoting {
		yaml.Quoting = codec.Kapitan
	}
	var known bool
	if yaml.Multiline, known = codec.ParseMultiline(cmp.Or(o.MultilineStyle, "literal")); !known {
		return yaml, codec.JSONStyle{}, fmt.Errorf("unknown multi-line style %q", o.MultilineStyle)
	}
	return yaml, codec.JSONStyle{Indent: indent}, nil
}

func (o options) jsonnetAsCPP() (bool, error) {
	if o.Jsonnet != "" && o.Jsonnet != "go" && o.Jsonnet != "cpp" {
		return false, fmt.Errorf("unknown Jsonnet mode %q: it is go or cpp", o.Jsonnet)
	}
	return o.Jsonnet == "cpp" || o.Jsonnet == "" && o.KapitanQuoting, nil
}

func (o options) cacheDir() string {
	if o.NoCache {
		return ""
	}
	return cache.Dir()
}
