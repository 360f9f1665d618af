package suggest

import "testing"

func TestNearest(t *testing.T) {
	names := []string{"replicas", "svc.web", "svc.db", "prod", "dev", "app", "apt"}
	for typed, want := range map[string]string{
		"replicsa": "replicas", "svc.wbe": "svc.web", "PROD": "prod", "prd": "prod", "apq": "app", "namespace": "", "qa": "", "dev": "",
	} {
		if got, _ := Nearest(typed, names); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", typed, got, want)
		}
	}
}
