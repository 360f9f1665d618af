package redact

import "testing"

func TestHide(t *testing.T) {
	for _, c := range []struct{ secret, said, want string }{
		{"s3cret\n", "bad value s3cret", "bad value [redacted]"},
		{"first\r\nsecond", "at second: first", "at [redacted]: [redacted]"},
		{`say "hi"`, `{"v":"say \"hi\""}`, `{"v":"[redacted]"}`},
		{"\xff\xfe\xfd\xfc", "//79/A== __79_A", "[redacted] [redacted]"},
		{"e", "denied", "denied"},
		{"", "denied", "denied"},
	} {
		if got := Hide(c.said, c.secret); got != c.want {
			t.Errorf("Hide(%q, %q) = %q, want %q", c.said, c.secret, got, c.want)
		}
	}
}
