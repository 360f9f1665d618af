package fleet

import (
	"math/rand/v2"
	"regexp"
	"strings"
)

var reference = regexp.MustCompile(`\$\{[^{}]*\}`)

// WriteOmegaConf is Write with the inventory in omegaconf's form. It compiles to the same files.
func WriteOmegaConf(dir string, targets int, seed uint64) error {
	all := files(targets, rand.New(rand.NewPCG(seed, 0)))
	for name, text := range all {
		all[name] = reference.ReplaceAllStringFunc(text, func(path string) string { return strings.ReplaceAll(path, ":", ".") })
	}
	all[".kapitan"] = "global: {inventory-backend: omegaconf}\n"
	return write(dir, all)
}
