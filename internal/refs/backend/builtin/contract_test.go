package builtin_test

import (
	"context"
	"encoding/base64"
	"errors"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/purser-dev/purser/internal/refs/backend"
	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
	"github.com/purser-dev/purser/internal/refs/session"
)

// TestContract holds every type of ref to the same promises.
func TestContract(t *testing.T) {
	for _, s := range subjects() {
		t.Run(s.name, func(t *testing.T) {
			run := func(name string, applies bool, check func(*testing.T, *project)) {
				if applies {
					t.Run(name, func(t *testing.T) { check(t, newProject(t, s)) })
				}
			}
			remote := s.moveTo != nil || s.typ == "box"
			run("text", true, textComesBack)
			run("binary", true, binaryComesBackOrIsRefused)
			run("empty", true, emptyComesBackOrIsRefused)
			run("large", true, largeComesBackUpToTheLimit)
			run("format", true, theFileHasItsFormat)
			run("missing", true, func(t *testing.T, p *project) { p.wantRevealError(t) })
			run("generate", s.typ != "file", aGeneratedValueIsKept)
			run("embed", s.typ != "env" && !s.noRefFile, anEmbeddedTagNeedsNoFile)
			run("wrong-key", s.wrongKey != nil, aWrongKeyNamesTheService)
			run("down", s.moveTo != nil, aServerThatIsDownLeavesTheRef)
			run("hung", remote, aHungServerTimesOut)
			run("interrupt", remote, aHungCallEndsWithItsContext)
		})
	}
}

func textComesBack(t *testing.T, p *project) {
	for _, text := range []string{"0819", " café € <&> \"q\"\r\n\ttwo\n\n"} {
		p.write(t, text)
		p.wantReveal(t, p.tag(""), text)
	}
}

func wantRefused(t *testing.T, p *project, secret string, texts ...string) {
	t.Helper()
	p.write(t, "old value")
	bt.WantError(t, p.tryWrite(t, secret), texts...)
	p.wantReveal(t, p.tag(""), "old value")
}

func binaryComesBackOrIsRefused(t *testing.T, p *project) {
	const binary = "\x00\xff\xfe\r\n\x80" + bt.Marker
	if p.noBinary {
		wantRefused(t, p, binary, "UTF-8")
		return
	}
	p.write(t, binary)
	if p.noRefFile {
		p.wantReveal(t, p.tag(""), binary)
	} else {
		p.wantReveal(t, p.tag(""), base64.StdEncoding.EncodeToString([]byte(binary)))
	}
}

func emptyComesBackOrIsRefused(t *testing.T, p *project) {
	if p.noEmpty {
		wantRefused(t, p, "", "empty")
		return
	}
	p.write(t, "")
	p.wantReveal(t, p.tag(""), "")
}

func largeComesBackUpToTheLimit(t *testing.T, p *project) {
	large := strings.Repeat(bt.Marker, 512<<10/len(bt.Marker))
	if p.limit > 0 {
		wantRefused(t, p, large[:p.limit+1], p.service, strconv.Itoa(p.limit)+" bytes")
		large = large[:p.limit]
	}
	p.write(t, large)
	p.wantReveal(t, p.tag(""), large)
}

func theFileHasItsFormat(t *testing.T, p *project) {
	p.write(t, bt.Marker)
	file := p.stored(t)
	_, data, _ := strings.Cut(file, "data: ")
	data, _, _ = strings.Cut(data, "\n")
	if want := os.Expand(p.file, func(name string) string { return p.vars.With("DATA", data)[name] }); file != want {
		t.Errorf("the file is\n%s\nwant\n%s", file, want)
	}
	if !strings.Contains(p.file, "$DATA") {
		return
	}
	decoded, err := base64.StdEncoding.DecodeString(data)
	if err != nil || !regexp.MustCompile(p.data).Match(decoded) || p.service != "" && strings.Contains(string(decoded), bt.Marker) {
		t.Errorf("its data is %q; %v", decoded, err)
	}
}

func aGeneratedValueIsKept(t *testing.T, p *project) {
	fields := strings.Join(append([]string{""}, p.location...), ":")
	fields = strings.Replace(fields, "password", "generated", 1) // a key that Vault does not hold yet
	generated, err := p.compile(t.Context(), t, session.Options{Reveal: session.RevealAll}, p.tag(fields+"||random:str:20"))
	if err != nil || len(generated) != 20 {
		t.Fatalf("generated %q; %v", generated, err)
	}
	p.wantReveal(t, p.tag(fields+"||random:str:20"), generated)
}

func anEmbeddedTagNeedsNoFile(t *testing.T, p *project) {
	p.write(t, "db: {password: "+bt.Marker+"}")
	tag, err := p.compile(t.Context(), t, session.Options{Form: session.Embedded}, p.tag("@db.password"))
	if err = errors.Join(err, os.Remove(p.path())); err != nil {
		t.Fatal(err)
	}
	if p.typ == "plain" {
		if tag != bt.Marker {
			t.Errorf("a plain ref compiled to %q", tag)
		}
		return
	}
	p.wantReveal(t, tag, bt.Marker)
}

func aWrongKeyNamesTheService(t *testing.T, p *project) {
	p.write(t, bt.Marker)
	p.wrongKey(t, p)
	p.wantRevealError(t, p.service)
}

// move writes a ref, then points the environment at another server.
func move(t *testing.T, p *project, address string) {
	p.write(t, bt.Marker)
	if p.moveTo == nil {
		p.vars["BOX_STATE"] = "hung"
		return
	}
	p.vars = p.vars.With(p.moveTo(address)...)
}

func wantOutage(t *testing.T, p *project, text string) {
	t.Helper()
	before := p.stored(t)
	p.wantRevealError(t, p.service, text)
	bt.WantError(t, p.tryWrite(t, bt.Marker+"2"), p.service, text)
	if p.stored(t) != before {
		t.Error("the failed write changed the ref")
	}
}

func aServerThatIsDownLeavesTheRef(t *testing.T, p *project) {
	move(t, p, bt.Down(t))
	wantOutage(t, p, "cannot reach")
}

func aHungServerTimesOut(t *testing.T, p *project) {
	move(t, p, bt.Hung(t))
	p.vars[backend.TimeoutVariable] = "50ms"
	wantOutage(t, p, "within 50ms")
}

func aHungCallEndsWithItsContext(t *testing.T, p *project) {
	move(t, p, bt.Hung(t))
	p.vars[backend.TimeoutVariable] = "1h"
	ctx, cancel := context.WithCancel(t.Context())
	defer time.AfterFunc(50*time.Millisecond, cancel).Stop()
	_, err := p.compile(ctx, t, session.Options{Reveal: session.RevealAll}, p.tag(""))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestANewRunOnTheSameRegistryLogsInAgain(t *testing.T) {
	p := newProject(t, subject{typ: "vaulttransit", start: func(t *testing.T) bt.Vars { return servers.Vault(t) }})
	options, draft := session.Options{Registry: p.registry(t), Dir: p.dir}, bt.Draft(t, "{auth: token, crypto_key: first}")
	token := p.vars["VAULT_TOKEN"]
	p.vars["VAULT_TOKEN"] = "expired"
	bt.WantError(t, session.NewStore(options).Write(t.Context(), p.typ, draft), "403")
	p.vars["VAULT_TOKEN"] = token
	if err := session.NewStore(options).Write(t.Context(), p.typ, draft); err != nil {
		t.Error(err)
	}
}
