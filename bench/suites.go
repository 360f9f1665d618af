package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/purser-dev/purser/bench/fleet"
)

func (b *bench) fleet() error {
	small, large := filepath.Join(b.scratch, "200"), filepath.Join(b.scratch, "2000")
	if err := errors.Join(fleet.Write(small, 200, fleet.DefaultSeed), fleet.Write(large, 2000, fleet.DefaultSeed)); err != nil {
		return err
	}
	purser := func(args ...string) []string { return append([]string{b.purser}, args...) }
	var (
		loading    = &job{name: "stock baseline, its set-up alone", dir: small, command: []string{b.self, "-stock", stockSetUp}}
		stock      = &job{name: "stock baseline with set-up", dir: small, command: []string{b.self, "-stock", stockFleet}}
		cold       = &job{name: "200 targets, cold", dir: small, command: purser("compile"), cold: true, digest: fleet.KapitanDigest}
		unchanged  = &job{name: "200 targets, unchanged", dir: small, command: purser("compile"), digest: fleet.KapitanDigest}
		validate   = &job{name: "validate, 200 targets", dir: small, command: purser("validate"), cold: true}
		oneOfSmall = &job{name: "1 target of 200, cold", dir: small, command: purser("compile", "-t", "t0007"), cold: true}
		coldLarge  = &job{name: "2,000 targets, cold", dir: large, command: purser("compile"), cold: true}
		oneOfLarge = &job{name: "1 target of 2,000, cold", dir: large, command: purser("compile", "-t", "t0007"), cold: true}
		explain    = &job{name: "explain, of 2,000", dir: large, command: purser("explain", "-t", "t0007", "namespace")}
		targets    = &job{name: "targets, of 2,000", dir: large, command: purser("targets")}
		version    = &job{name: "--version", dir: small, command: purser("--version")}
		kapitan    = &job{name: "Kapitan, 200 targets", dir: small, cold: true, once: true, digest: fleet.KapitanDigest}
	)
	jobs := []*job{loading, stock, cold, unchanged, validate, oneOfSmall, oneOfLarge, explain, targets, version, coldLarge}
	var err error
	if kapitan.command, err = kapitanCommand(); err != nil {
		return err
	} else if kapitan.command != nil {
		jobs = append(jobs, kapitan)
	}
	if err := b.measure(jobs...); err != nil {
		return err
	}
	baseline := median(stock.cpu) - median(loading.cpu)
	goals := []goal{
		atMost("200 cold: CPU, against the stock baseline", 100*median(cold.cpu)/baseline, 30, "%"),
		atMost("200 cold: memory", median(cold.memory)/megabyte, 150, " MB"),
		atMost("200 unchanged: wall, against cold", 100*ratio(unchanged.wall, cold.wall), 20, "%"),
		atMost("validate: wall, against a cold compile", ratio(validate.wall, cold.wall), 3, "x"),
		atMost("1 of 2,000: wall, against 1 of 200", ratio(oneOfLarge.wall, oneOfSmall.wall), 2, "x"),
		atMost("2,000 cold: wall, against 200", ratio(coldLarge.wall, cold.wall), 12, "x"),
		atMost("2,000 cold: memory", median(coldLarge.memory)/megabyte, 142, " MB"),
		atMost("explain: wall, against 1 of 2,000", ratio(explain.wall, oneOfLarge.wall), 2, "x"),
		atMost("targets: wall, against 1 of 2,000", ratio(targets.wall, oneOfLarge.wall), 2, "x"),
		atMost("--version: CPU", 1000*median(version.cpu), 20, " ms"),
	}
	if kapitan.command != nil {
		goals = append(goals,
			atLeast("200 cold: speed, against Kapitan", ratio(kapitan.wall, cold.wall), 100),
			atLeast("200 unchanged: speed, against Kapitan", ratio(kapitan.wall, unchanged.wall), 400))
	}
	b.report(jobs, goals)
	fmt.Printf("\nThe stock baseline without its set-up takes %.2f s of CPU.\nThe 200 targets compile to Kapitan's digest, %s.\n", baseline, fleet.KapitanDigest)
	return nil
}

// kapitanCommand returns Kapitan's compile, or nil if the variable KAPITAN does not name that program.
func kapitanCommand() ([]string, error) {
	name := os.Getenv("KAPITAN")
	if name == "" {
		return nil, nil
	}
	program, err := findProgram(name)
	if err != nil {
		return nil, fmt.Errorf("KAPITAN: %w", err)
	}
	return []string{program, "compile"}, nil
}

// evaluation times one file from start to printed JSON.
func (b *bench) evaluation(file, library string) error {
	stock := &job{name: "stock go-jsonnet", command: []string{b.self, "-stock", stockFile, "-jsonnet", file, "-J", library}}
	ours := &job{name: "purser eval", command: []string{b.purser, "eval", file, "--output", "json", "-J", library}}
	if err := b.measure(stock, ours); err != nil {
		return err
	}
	if stock.printed != ours.printed {
		return errors.New("purser eval and stock go-jsonnet print different JSON")
	}
	b.report([]*job{stock, ours}, []goal{atLeast("speed by CPU, against stock go-jsonnet", ratio(stock.cpu, ours.cpu), 20)})
	fmt.Println("\nBoth print the same JSON.")
	return nil
}

func ratio(a, b []float64) float64 { return median(a) / median(b) }
