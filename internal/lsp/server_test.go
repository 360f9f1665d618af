package lsp

import (
	"context"
	"net"
	"testing"

	"github.com/sourcegraph/jsonrpc2"
)

// slowServer answers "wait" only when that request is cancelled.
type slowServer struct{ *server }

func (s slowServer) Handle(ctx context.Context, conn *jsonrpc2.Conn, req *jsonrpc2.Request) {
	if req.Method != "wait" {
		s.server.Handle(ctx, conn, req)
		return
	}
	s.start(conn, req, func(ctx context.Context, _ *jsonrpc2.Request) (any, error) {
		<-ctx.Done()
		return "too late", nil
	})
}

func TestARequestHoldsUpNoOtherAndEndsWithItsBuffer(t *testing.T) {
	ctx := t.Context()
	near, far := net.Pipe()
	jsonrpc2.NewConn(ctx, jsonrpc2.NewPlainObjectStream(far), slowServer{newServer(ctx)})
	e := &editor{TB: t, dir: t.TempDir(), buffers: map[string]string{}, conn: jsonrpc2.NewConn(ctx, jsonrpc2.NewPlainObjectStream(near), nil)}
	e.initialize(object{})
	e.write("targets/a.yml", "parameters: {a: 1}")
	e.open("targets/a.yml")

	cancelled, err := e.conn.DispatchCall(ctx, "wait", nil, jsonrpc2.PickID(jsonrpc2.ID{Str: "first", IsString: true}))
	e.must(err)
	outdated, err := e.conn.DispatchCall(ctx, "wait", nil)
	e.must(err)
	e.holds(e.hover("targets/a.yml", "^a: 1"), "\n1\n")

	e.must(e.conn.Notify(ctx, "$/cancelRequest", object{"id": "first"}))
	if err := cancelled.Wait(ctx, nil); codeOf(err) != codeRequestCancelled {
		t.Errorf("after a cancellation: %v", err)
	}
	e.edit("targets/a.yml", "")
	if err := outdated.Wait(ctx, nil); codeOf(err) != codeContentModified {
		t.Errorf("after an edit: %v", err)
	}
}
