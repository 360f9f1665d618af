// Package lsp is `purser lsp`: a language server for a project's inventory.
//
// It has the protocol's types from glsp. glsp's own server answers one request at a time and cannot cancel one,
// so the connection is made directly with jsonrpc2, on which that is built.
package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"sync"
	"sync/atomic"

	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/purser-dev/purser/internal/lsp/workspace"
)

// The codes that the protocol adds to JSON-RPC's.
const (
	codeNotInitialized   = -32002
	codeRequestCancelled = -32800
	codeContentModified  = -32801
	codeRequestFailed    = -32803
)

type phase uint8

const (
	starting phase = iota
	serving
	shutDown
	abandoned // the editor said exit without a shutdown
)

// A server takes messages in order. Each request for an answer then runs beside the others.
type server struct {
	client     client // set before any other request
	workspaces workspace.Set
	lastSurvey surveys
	changed    chan struct{} // wakes the checker

	running   sync.WaitGroup
	answering atomic.Int32 // how many requests the checker gives way to

	mu      sync.Mutex
	phase   phase
	buffers workspace.Buffers
	cancels map[jsonrpc2.ID]context.CancelCauseFunc
	// current ends when a buffer is edited, and with it all work on the old text.
	current context.Context
	outdate context.CancelCauseFunc
}

func newServer(ctx context.Context) *server {
	s := &server{changed: make(chan struct{}, 1), buffers: workspace.Buffers{}, cancels: map[jsonrpc2.ID]context.CancelCauseFunc{}}
	s.current, s.outdate = context.WithCancelCause(ctx)
	return s
}

// Serve speaks the protocol on in and out until the client leaves or ctx ends. Faults of the connection go to messages.
func Serve(ctx context.Context, in io.Reader, out, messages io.Writer) error {
	connected, disconnect := context.WithCancel(ctx)
	defer disconnect()
	s := newServer(connected)
	stream := jsonrpc2.NewBufferedStream(pipes{io.NopCloser(in), out}, jsonrpc2.VSCodeObjectCodec{})
	conn := jsonrpc2.NewConn(connected, stream, s, jsonrpc2.SetLogger(log.New(messages, "", 0)))
	go func() {
		<-conn.DisconnectNotify()
		disconnect()
	}()
	s.checkUntilClosed(conn)

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.phase == abandoned {
		return errors.New("the editor sent exit without a shutdown request")
	}
	return context.Cause(ctx)
}

type pipes struct {
	io.ReadCloser
	io.Writer
}

// Handle implements jsonrpc2.Handler. The next message is read when it returns.
func (s *server) Handle(ctx context.Context, conn *jsonrpc2.Conn, req *jsonrpc2.Request) {
	s.mu.Lock()
	phase := s.phase
	s.mu.Unlock()
	switch answer := s.method(req.Method); {
	case req.Method == protocol.MethodExit:
		if phase != shutDown {
			s.enter(abandoned)
		}
		_ = conn.Close() // it fails only if it is closed already
	case req.Notif && phase == serving:
		s.notified(ctx, req)
	case req.Notif:
	case phase == starting && req.Method == protocol.MethodInitialize:
		result, err := with(s.initialize)(ctx, req)
		reply(ctx, conn, req, result, err)
	case phase == starting:
		reply(ctx, conn, req, nil, &jsonrpc2.Error{Code: codeNotInitialized, Message: "the first request must be initialize"})
	case phase != serving || req.Method == protocol.MethodInitialize:
		reply(ctx, conn, req, nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "it is too late for " + req.Method})
	case req.Method == protocol.MethodShutdown:
		s.running.Wait()
		s.enter(shutDown)
		reply(ctx, conn, req, nil, nil)
	case answer == nil:
		reply(ctx, conn, req, nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "purser does not answer " + req.Method})
	default:
		s.start(conn, req, answer)
	}
}

func (s *server) enter(next phase) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.phase = next
}

// A method answers one kind of request. The result is whatever encodes as the protocol says.
type method func(context.Context, *jsonrpc2.Request) (any, error)

func (s *server) method(name string) method {
	switch name {
	case protocol.MethodTextDocumentHover:
		return with(about(s, s.hover))
	case protocol.MethodTextDocumentDefinition:
		return with(about(s, definition))
	case protocol.MethodTextDocumentReferences:
		return with(about(s, references))
	case protocol.MethodTextDocumentCompletion:
		return with(about(s, completion))
	case protocol.MethodTextDocumentPrepareRename:
		return with(about(s, prepareRename))
	case protocol.MethodTextDocumentRename:
		return with(about(s, s.rename))
	case protocol.MethodTextDocumentDocumentSymbol:
		if s.client.nestsSymbols {
			return with(about(s, nestedSymbols))
		}
		return with(about(s, flatSymbols))
	case protocol.MethodWorkspaceSymbol:
		return with(s.workspaceSymbols)
	}
	return nil
}

func with[Params, Result any](answer func(context.Context, Params) (Result, error)) method {
	return func(ctx context.Context, req *jsonrpc2.Request) (any, error) {
		params, err := paramsOf[Params](req)
		if err != nil {
			return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: err.Error()}
		}
		return answer(ctx, params)
	}
}

func paramsOf[Params any](req *jsonrpc2.Request) (params Params, err error) {
	if req.Params == nil {
		return params, fmt.Errorf("%s needs params", req.Method)
	}
	err = json.Unmarshal(*req.Params, &params)
	return params, err
}

func (s *server) start(conn *jsonrpc2.Conn, req *jsonrpc2.Request, answer method) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ctx, cancel := context.WithCancelCause(s.current)
	s.cancels[req.ID] = cancel
	s.answering.Add(1)
	s.running.Go(func() {
		result, err := answer(ctx, req)
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		reply(ctx, conn, req, result, err)
		s.answering.Add(-1)
		s.cancel(req.ID)
	})
}

func (s *server) cancel(id jsonrpc2.ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cancel := s.cancels[id]; cancel != nil {
		cancel(&jsonrpc2.Error{Code: codeRequestCancelled, Message: "the request was cancelled"})
		delete(s.cancels, id)
	}
}

// reply ignores a failure to send, after which the connection ends.
func reply(ctx context.Context, conn *jsonrpc2.Conn, req *jsonrpc2.Request, result any, err error) {
	if err == nil {
		_ = conn.Reply(ctx, req.ID, result)
		return
	}
	failure, ok := errors.AsType[*jsonrpc2.Error](err)
	if !ok {
		failure = &jsonrpc2.Error{Code: codeRequestFailed, Message: err.Error()}
	}
	_ = conn.ReplyWithError(ctx, req.ID, failure)
}
