package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const (
	helmTargets = 100
	helmTarget  = `parameters:
  kapitan:
    vars: {target: %[1]s}
    compile:
      - input_type: helm
        input_paths: [chart]
        output_path: .
        helm_params: {name: %[1]s}
        helm_values: {replicaCount: %[2]d}
`
)

// helm times targets that each render the chart of `helm create` with values of their own.
func (b *bench) helm() error {
	if _, err := exec.LookPath("helm"); err != nil {
		fmt.Println("\nThe Helm targets are not timed, since helm is not on PATH.")
		return nil //nolint:nilerr // the other suites need no helm
	}
	ours, theirs := filepath.Join(b.scratch, "helm"), filepath.Join(b.scratch, "helm-for-kapitan")
	if err := errors.Join(b.writeHelmTargets(ours), b.writeHelmTargets(theirs)); err != nil {
		return err
	}
	compile := []string{b.purser, "compile"}
	cold := &job{name: "100 Helm targets, cold", dir: ours, command: compile, cold: true}
	unchanged := &job{name: "100 Helm targets, nothing changed", dir: ours, command: compile}
	return b.besideKapitan("the Helm targets", theirs, []*job{cold, unchanged}, []float64{1, 50})
}

func (b *bench) writeHelmTargets(dir string) error {
	targets := filepath.Join(dir, "inventory", "targets")
	if err := errors.Join(os.MkdirAll(targets, 0o755), os.MkdirAll(filepath.Join(dir, "inventory", "classes"), 0o755)); err != nil {
		return err
	}
	if output, err := exec.CommandContext(b.ctx, "helm", "create", filepath.Join(dir, "chart")).CombinedOutput(); err != nil {
		return fmt.Errorf("helm create: %w\n%s", err, output)
	}
	for i := range helmTargets {
		name := fmt.Sprintf("app%03d", i)
		if err := os.WriteFile(filepath.Join(targets, name+".yml"), fmt.Appendf(nil, helmTarget, name, i+1), 0o644); err != nil {
			return err
		}
	}
	return nil
}
