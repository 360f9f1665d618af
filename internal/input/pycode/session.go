package pycode

import (
	"context"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/python/bridge"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A Session is one Python process for one Host, started on the first call.
type Session struct {
	runtime *Runtime
	host    input.Host
	purpose string // for messages
	bridge  *bridge.Bridge
	params  value.Value  // of the component that is running
	opened  []input.Read // the files whose content it has reported

	resolvedDir string
}

// Components returns the Session for one target's kadet components.
func (r *Runtime) Components(host input.Host) *Session {
	return &Session{runtime: r, host: host, purpose: "kadet"}
}

// Run runs the kadet component in folder, and returns what its main function returns.
func (s *Session) Run(ctx context.Context, folder string, params value.Value) (value.Value, error) {
	s.params = params
	return s.load(ctx, "run_component", folder)
}

// Close ends the process, and reports what it printed as a note.
func (s *Session) Close() error {
	if s.bridge == nil {
		return nil
	}
	if printed := s.bridge.Close(); printed != "" {
		s.host.Warn(diag.Notef(diag.Pos{}, "%s printed:", s.purpose).WithDetail(printed))
	}
	return nil
}

// load calls a handler that runs the code at path. The call says nothing of the target, so that targets can share it.
func (s *Session) load(ctx context.Context, handler, path string) (value.Value, error) {
	interpreter, err := s.runtime.open(s.host)
	if err != nil {
		return value.Value{}, err
	}
	if s.bridge == nil {
		s.bridge = bridge.New(interpreter, server{s})
	}
	settings, bytecode := s.host.Settings(), s.runtime.bytecode
	if strings.HasPrefix(path, settings.StagingDir) {
		bytecode = "" // generated code can hold secrets
	}
	shared := slices.DeleteFunc(slices.Clone(settings.SearchPaths), func(folder string) bool { return folder == settings.StagingDir })
	var pending []string
	if s.host.HasPending() {
		pending = s.spellings(settings.Dir)
	}
	project := value.NewMap(
		value.Field("search_paths", stringList(shared)),
		value.Field("search_flag", stringList(settings.SearchFlag)),
		value.Field("bytecode_folder", value.NewString(bytecode)),
		value.Field("published", stringList(s.spellings(settings.Published))),
		value.Field("pending", stringList(pending)),
	)
	return s.bridge.Call(ctx, handler, project, value.NewString(path))
}

func stringList(texts []string) value.Value {
	items := make([]value.Value, len(texts))
	for i, text := range texts {
		items[i] = value.NewString(text)
	}
	return value.NewList(items...)
}
