//go:build !unix

package proc

import "os/exec"

// Without process groups, exec's default kills the program alone.
func killAsGroup(*exec.Cmd) {}
