//go:build unix

package proc

import (
	"os"
	"os/exec"
	"syscall"
)

// RemoveAtDeath has dir removed if this process ends, in whatever way, before dismiss is called.
// A shell waits for the end of a pipe that only this process holds. Without a shell, nothing happens.
func RemoveAtDeath(dir string) (dismiss func()) {
	const script = `read line || { command -p chmod -R u+rwx "$0" 2>/dev/null; command -p rm -rf "$0" 2>/dev/null; }`
	cmd := exec.Command("/bin/sh", "-c", script, dir)
	cmd.Dir, cmd.Env = "/", []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // a signal to purser's group spares it
	cmd.Stderr = os.Stderr                                // so whoever reads purser's messages to the end waits for it too
	alive, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return func() {}
	}
	return func() {
		_, _ = alive.Write([]byte("\n"))
		_ = cmd.Wait()
	}
}
