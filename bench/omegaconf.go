package main

import (
	"errors"
	"path/filepath"

	"github.com/purser-dev/purser/bench/fleet"
)

// omegaconf times the fleet's inventory in both of its forms.
func (b *bench) omegaconf() error {
	reclass, small, large := filepath.Join(b.scratch, "reclass"), filepath.Join(b.scratch, "omegaconf"), filepath.Join(b.scratch, "omegaconf-2000")
	err := errors.Join(
		fleet.Write(reclass, 200, fleet.DefaultSeed),
		fleet.WriteOmegaConf(small, 200, fleet.DefaultSeed),
		fleet.WriteOmegaConf(large, 2000, fleet.DefaultSeed),
	)
	if err != nil {
		return err
	}
	all, one := []string{b.purser, "inventory"}, []string{b.purser, "inventory", "-t", "t0007"}
	var (
		asReclass  = &job{name: "inventory of 200, reclass", dir: reclass, command: all}
		asOmega    = &job{name: "inventory of 200, omegaconf", dir: small, command: all}
		oneOfSmall = &job{name: "1 target of 200, omegaconf", dir: small, command: one}
		oneOfLarge = &job{name: "1 target of 2,000, omegaconf", dir: large, command: one}
		cold       = &job{name: "200 targets, omegaconf, cold", dir: small, command: []string{b.purser, "compile"}, cold: true, digest: fleet.KapitanDigest}
	)
	jobs := []*job{asReclass, asOmega, oneOfSmall, oneOfLarge, cold}
	if err := b.measure(jobs...); err != nil {
		return err
	}
	b.report(jobs, []goal{
		atMost("omegaconf's inventory: CPU, against reclass's", ratio(asOmega.cpu, asReclass.cpu), 2, "x"),
		atMost("1 of 2,000: CPU, against 1 of 200", ratio(oneOfLarge.cpu, oneOfSmall.cpu), 1.5, "x"),
	})
	return nil
}
