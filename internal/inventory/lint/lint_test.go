package lint

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/purser-dev/purser/internal/files"
)

// manyClasses returns an inventory whose one target names all of its classes but the last.
func manyClasses(t testing.TB, count int) Options {
	tree, names := fstest.MapFS{}, make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("class%06d", i)
		tree["inventory/classes/"+names[i]+".yml"] = &fstest.MapFile{Data: fmt.Appendf(nil, "parameters: {key%d: 1}", i)}
	}
	tree["inventory/targets/app.yml"] = &fstest.MapFile{Data: []byte("classes: [" + strings.Join(names[:count-1], ", ") + "]")}
	dir := t.TempDir()
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	return Options{FS: files.Disk{}, Dir: dir, Files: true, Classes: true}
}

func findsTheUnusedClass(t testing.TB, o Options, count int) {
	found, err := Run(t.Context(), o)
	if err != nil || len(found) != 1 || !strings.HasSuffix(found[0].Message, fmt.Sprintf("class%06d", count-1)) {
		t.Fatalf("lint found %v, %v", found, err)
	}
}

func TestAnUnusedClassIsFoundAmongMany(t *testing.T) {
	findsTheUnusedClass(t, manyClasses(t, fewNames+1), fewNames+1)
}

func BenchmarkClasses(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			o := manyClasses(b, count)
			for b.Loop() {
				findsTheUnusedClass(b, o, count)
			}
		})
	}
}
