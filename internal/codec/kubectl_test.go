package codec

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	k8syaml "sigs.k8s.io/yaml"
)

var bareScalars = []string{
	"22:22", "1:30.5", "2031-04-05T06:07:08Z", "2031-04-05 06:07:08.50 +02:00", "2031-04-05", "0000-00-00", "2024-02-30", "y", "N", "Off", "~", "=",
	"0x00aB12cd34EF56ab78CD90ef12AB34cd56EF78ab", "0xFFFFFFFFFFFFFFFF", "0777777777777777777777777", "123456789012345678901234567890",
	"1e+06", "4.8151623e+07", "1.0e+400", "0x_", ".5_0", "0b-1", "!!str 1", "!odd 1", "!!timestamp 2031-04-05T06:07:08Z", "!!float 1", "!!binary aGk=",
	"'22:22'", `"y"`, "*n", "&n 1:00", "{a:, b: 1}", "!!omap [a: 1]", "{x: 0, <<: {x: 1, z: 1}, z: 2}",
}

func randomManifest(r *rand.Rand) string {
	scalar := func() string {
		if r.IntN(2) == 0 {
			return bareScalars[r.IntN(len(bareScalars))]
		}
		return randomText(r, numberParts, 4)
	}
	var b strings.Builder
	b.WriteString("apiVersion: v1\nfirst: &n 1\n")
	for i := range 1 + r.IntN(3) {
		form := []string{"k%d: %s\n", "k%d:\n- %s\n", "k%d: [%s]\n", "k%d:\n  %s: v\n", strings.Repeat("k", 75) + "%d: %s\n"}[r.IntN(5)]
		fmt.Fprintf(&b, form, i, scalar())
	}
	return b.String()
}

func TestKubectlReadsTheSameAfterPurser(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	compared := 0
	for range 10_000 {
		text := randomManifest(r)
		before, err := k8syaml.YAMLToJSON([]byte(text))
		if err != nil {
			continue
		}
		compared++
		if _, err := ReadYAML([]byte(text), ReadOptions{Dialect: LenientPyYAML}); err != nil {
			t.Fatalf("%s\n%v", text, err)
		}
		v, err := ReadYAML([]byte(text), ReadOptions{Dialect: Kubectl})
		if err != nil {
			t.Fatalf("%s\n%v", text, err)
		}
		written := AppendYAML(nil, YAMLStyle{KeepBare: true}, v)
		after, err := k8syaml.YAMLToJSON(written)
		if err != nil || !reflect.DeepEqual(decoded(t, before), decoded(t, after)) {
			t.Fatalf("%s\nbecame\n%s\nwhich kubectl reads as %s, not %s (%v)", text, written, after, before, err)
		}
	}
	if compared < 5000 {
		t.Errorf("kubectl accepted only %d documents", compared)
	}
}

func TestBareScalarsInJSONAreKubectls(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for range 10_000 {
		text := "- " + randomText(r, numberParts, 4)
		want, err := k8syaml.YAMLToJSON([]byte(text))
		if err != nil || strings.Contains(string(want), "{") {
			continue
		}
		v, _ := ReadYAML([]byte(text), ReadOptions{Dialect: Kubectl})
		got, err := AppendJSON(nil, JSONStyle{KeepBare: true}, v)
		if err != nil || !reflect.DeepEqual(decoded(t, got), decoded(t, want)) {
			t.Fatalf("%s gives %s, not %s (%v)", text, got, want, err)
		}
	}
}

func TestATagIsKeptFromBeingLostOutsideKubernetes(t *testing.T) {
	if _, err := ReadYAML([]byte("bucket: !Ref name"), ReadOptions{Dialect: Kubectl}); err == nil {
		t.Error("the tag was dropped")
	}
}
