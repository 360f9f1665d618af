package diag

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"testing"
)

func TestAllKeepsPositionsAndWrappingWords(t *testing.T) {
	inner := Errorf(Pos{"a.yml", 2, 3}, "cannot read: %w", fs.ErrNotExist).WithHint("make it")
	all := All(errors.Join(fmt.Errorf("class a: %w", inner), errors.Join(nil, errors.New("plain"))))
	if len(all) != 2 || all[0].Error() != "a.yml:2:3: class a: cannot read: file does not exist" || all[0].Hint != "make it" || all[1].Error() != "plain" {
		t.Errorf("got %v", all)
	}
	if !errors.Is(all[0], fs.ErrNotExist) || inner.Message != "cannot read: file does not exist" {
		t.Error("the cause was lost, or the original changed")
	}
}

func TestMergeFoldsTargetsAndPutsErrorsLast(t *testing.T) {
	var got []string
	for _, d := range Merge([]*Diagnostic{
		{Message: "shared", Targets: []string{"c"}},
		{Message: "own", Targets: []string{"b"}},
		{Message: "shared", Targets: []string{"a"}},
		{Message: "shared", Targets: []string{"z"}, Severity: Warning},
	}) {
		got = append(got, fmt.Sprint(d.Severity, " ", d.Message, d.Targets))
	}
	if want := []string{"warning shared[z]", "error shared[a c]", "error own[b]"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
