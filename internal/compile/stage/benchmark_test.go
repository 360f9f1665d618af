package stage_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/purser-dev/purser/internal/compile/stage"
)

// stageTargets stages that many targets, each with 14 files in three folders.
func stageTargets(b *testing.B, targets int, content []byte) (*stage.Area, stage.Publication) {
	area, err := stage.NewArea()
	must(b, err)
	p := stage.Publication{Dir: filepath.Join(b.TempDir(), stage.Compiled), Folders: []string{""}, Files: map[string]stage.File{}}
	for target := range targets {
		folder, err := area.NewFolder()
		must(b, err)
		for n := range 14 {
			must(b, folder.Write(fmt.Sprintf("compiled/t%d/%d/%d.yaml", target, n%2, n), content, stage.Mode{}))
		}
		staged, err := folder.Collect(stage.Secrecy{})
		must(b, errors.Join(err, folder.Close()))
		for _, file := range staged {
			p.Files[file.Name] = file
		}
	}
	return area, p
}

func BenchmarkStageAndPublish(b *testing.B) {
	for _, targets := range []int{200, 2000} {
		b.Run(fmt.Sprint(targets), func(b *testing.B) {
			for b.Loop() {
				area, p := stageTargets(b, targets, make([]byte, 4300))
				_, err := area.Publish(b.Context(), p)
				must(b, errors.Join(err, area.Close()))
			}
		})
	}
}

func BenchmarkCompareALargeFile(b *testing.B) {
	for _, megabytes := range []int{1, 10, 100} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			area, p := stageTargets(b, 0, nil)
			defer area.Close()
			folder, err := area.NewFolder()
			must(b, err)
			var text bytes.Buffer
			for text.Len() < megabytes<<20 {
				fmt.Fprintln(&text, "line", text.Len())
			}
			must(b, folder.Write("compiled/large", text.Bytes(), stage.Mode{}))
			p.Files["large"], _ = folder.File("compiled/large")
			must(b, os.Mkdir(p.Dir, 0o777))
			must(b, os.WriteFile(filepath.Join(p.Dir, "large"), bytes.Replace(text.Bytes(), []byte("line"), []byte("LINE"), 1), 0o666))
			b.ReportAllocs()
			for b.Loop() {
				if report, err := p.Compare(b.Context()); err != nil || len(report.Files) != 1 {
					b.Fatal(report, err)
				}
			}
		})
	}
}
