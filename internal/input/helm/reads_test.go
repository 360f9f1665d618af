package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"testing"
)

func TestVaryingFunction(t *testing.T) {
	for template, want := range map[string]string{
		`a: {{ randAlphaNum 5 | quote }}`:                   "randAlphaNum",
		`{{- $at := now | date "2006" -}}`:                  "now",
		`{{ default (genSelfSignedCert "a" nil nil 1) . }}`: "genSelfSignedCert",
		`{{ tpl "{{ uuidv4 }}" . }}`:                        "uuidv4",
		`now {{ .Values.now }} {{ $now }} {{ .generate }}`:  "",
		`{{ fail "x is now y" }} {{/* for now */}}`:         "",
		`{{ lookup "v1" "Secret" "a" "b" }}`:                "",
	} {
		if got := varyingFunction(template); got != want {
			t.Errorf("%s gives %q", template, got)
		}
	}
}

func TestVaryingFunctionInAPackedChart(t *testing.T) {
	const template = "{{ now }}"
	for name, want := range map[string]string{"db/templates/a.yaml": "now", "db/templates/NOTES.txt": "", "db/README.md": ""} {
		var packed bytes.Buffer
		zipper := gzip.NewWriter(&packed)
		archive := tar.NewWriter(zipper)
		headerErr := archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(template))})
		_, err := archive.Write([]byte(template))
		if err = errors.Join(headerErr, err, archive.Close(), zipper.Close()); err != nil {
			t.Fatal(err)
		}
		if got := varyingFunctionIn("charts/db.tgz", packed.Bytes()); got != want {
			t.Errorf("%s gives %q", name, got)
		}
	}
}
