package backendtest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/internal/proc/once"
)

const startTimeout = 2 * time.Minute

// Servers starts each real server once, when a test first asks for it. TestMain closes it.
type Servers struct {
	started once.Map[string, Vars]
	mu      sync.Mutex
	closers []func()
}

// Close stops what was started and removes its files.
func (s *Servers) Close() {
	for _, closer := range slices.Backward(s.closers) {
		closer()
	}
}

func (s *Servers) onClose(closer func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closers = append(s.closers, closer)
}

// once gives start a new folder, whose path is short enough for a socket.
func (s *Servers) once(t testing.TB, name string, start func(dir string) (Vars, error)) Vars {
	t.Helper()
	vars, err := s.started.Get(context.Background(), name, func() (Vars, error) {
		dir := must(os.MkdirTemp("", "purser"))
		s.onClose(func() { os.RemoveAll(dir) })
		return start(dir)
	})
	if err != nil {
		t.Fatalf("cannot start %s: %v", name, err)
	}
	return vars.With()
}

// launch starts a server, and waits until it has printed ready.
func (s *Servers) launch(command proc.Command, ready string) error {
	command.Env = append(command.Env, "HOME="+command.Dir, "PATH="+os.Getenv("PATH"), "AWS_EC2_METADATA_DISABLED=true")
	log := must(os.CreateTemp(command.Dir, "log"))
	defer log.Close()
	ctx, stop := context.WithCancel(context.Background())
	cmd := command.Prepare(ctx)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		stop()
		return err
	}
	ended := make(chan struct{})
	var failure error
	go func() {
		failure = cmd.Wait()
		close(ended)
	}()
	s.onClose(func() { stop(); <-ended })
	for deadline := time.After(startTimeout); ; {
		select {
		case <-ended:
			return fmt.Errorf("%w\n%s", failure, must(os.ReadFile(log.Name())))
		case <-deadline:
			return fmt.Errorf("not ready after %s\n%s", startTimeout, must(os.ReadFile(log.Name())))
		case <-time.After(25 * time.Millisecond):
			if bytes.Contains(must(os.ReadFile(log.Name())), []byte(ready)) {
				return nil
			}
		}
	}
}

func listen() net.Listener { return must(net.Listen("tcp", "127.0.0.1:0")) }

func freeAddress() string {
	listener := listen()
	defer listener.Close()
	return listener.Addr().String()
}

// call sends a JSON request to a server that was started here, and decodes any reply.
func call(method, url string, header http.Header, body string, reply any) error {
	request := must(http.NewRequest(method, url, bytes.NewReader([]byte(body))))
	request.Header = header
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s %s: %s: %s", method, url, response.Status, content)
	}
	if reply == nil {
		return nil
	}
	return json.Unmarshal(content, reply)
}

// Down returns the address of a server that drops every connection.
func Down(t testing.TB) string { return accept(t, func(net.Conn) {}) }

// Hung returns the address of a server that never answers.
func Hung(t testing.TB) string {
	return accept(t, func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) })
}

func accept(t testing.TB, serve func(net.Conn)) string {
	listener := listen()
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
	return listener.Addr().String()
}
