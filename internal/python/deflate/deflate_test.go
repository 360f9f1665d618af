package deflate

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/proc/proctest"
)

const pythonGzip = `
import base64, gzip, io, sys
for line in sys.stdin:
    out = io.BytesIO()
    with gzip.GzipFile(fileobj=out, mode="wb", compresslevel=9, mtime=0) as f:
        f.write(base64.b64decode(line))
    print(base64.b64encode(out.getvalue()).decode())
`

// sample mixes stretches that lead to each kind of block, to long and far matches, and to codes past the length limit.
func sample(r *rand.Rand, size int) []byte {
	var data []byte
	for len(data) < size {
		end := len(data) + 1 + r.IntN(size)
		for kind := r.IntN(6); len(data) < end; {
			switch {
			case kind == 0:
				data = append(data, byte(r.Uint32()))
			case kind == 1:
				data = fmt.Appendf(data, "key%d: %d\n", r.IntN(40), r.IntN(1000))
			case kind == 2:
				data = append(data, byte(r.ExpFloat64()*3), byte(r.ExpFloat64()*12))
			case kind == 3:
				data = append(data, bytes.Repeat([]byte{byte(r.IntN(3))}, r.IntN(600))...)
			case kind == 4 && len(data) > 0:
				from := max(0, len(data)-1-int(r.ExpFloat64()*r.ExpFloat64()*8000))
				data = append(data, data[from:min(len(data), from+int(r.ExpFloat64()*9))]...)
				data = append(data, byte(r.Uint32()))
			default:
				data = append(data, "abcde"[r.IntN(5)])
			}
		}
	}
	return data[:size]
}

func TestGzipEqualsZlib(t *testing.T) {
	proctest.Need(t, "python3")
	r := rand.New(rand.NewPCG(1, 2))
	inputs := [][]byte{nil, []byte("a"), []byte("aaaa"), make([]byte, 100_000)}
	for range 300 {
		inputs = append(inputs, sample(r, 1+r.IntN(1<<r.IntN(14))))
	}
	for _, size := range []int{16383, 16384, 32768, 65274, 65275, 65400, 65536, 65537, 98304, 150_000, 200_000, 300_000} {
		inputs = append(inputs, sample(r, size))
	}
	var lines strings.Builder
	for _, data := range inputs {
		lines.WriteString(base64.StdEncoding.EncodeToString(data) + "\n")
	}
	python := exec.Command("python3", "-c", pythonGzip)
	python.Stdin = strings.NewReader(lines.String())
	out, err := python.Output()
	want := strings.Fields(string(out))
	if err != nil || len(want) != len(inputs) {
		t.Fatalf("python3 gave %d of %d answers: %v", len(want), len(inputs), err)
	}
	for i, data := range inputs {
		if base64.StdEncoding.EncodeToString(Gzip(data)) != want[i] {
			t.Errorf("input %d, of %d bytes, differs from zlib", i, len(data))
		}
	}
}

func FuzzGzipReadsBack(f *testing.F) {
	f.Add([]byte(""))
	f.Add(sample(rand.New(rand.NewPCG(3, 4)), 5000))
	f.Fuzz(func(t *testing.T, data []byte) {
		reader, err := gzip.NewReader(bytes.NewReader(Gzip(data)))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(reader); err != nil || !bytes.Equal(got, data) {
			t.Fatalf("read back %d of %d bytes: %v", len(got), len(data), err)
		}
	})
}
