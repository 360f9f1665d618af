package redact

import "testing"

func TestHide(t *testing.T) {
	for _, c := range []struct{ secret, said, want string }{
		{"s3cret\n", "bad value s3cret", "bad value [redacted]"},
		{"first\r\nsecond", "at second: first", "at [redacted]: [redacted]"},
		{`say "hi"`, `{"v":"say \"hi\""}`, `{"v":"[redacted]"}`},
		{"\xff\xfe\xfd\xfc", "//79/A== __79_A", "[redacted] [redacted]"},
		{"*s3cret!9", "it's an unknown anchor 's3cret' in 'values'", "it's an unknown anchor '[redacted]' in 'values'"},
		{"s3cret-and-more", "cannot unmarshal `s3cret-...`", "cannot unmarshal `[redacted]...`"},
		{"a-long-token-that-was-cut-off", `bad "a-long-token-that-wa"... a-long-t`, `bad "[redacted]"... a-long-t`},
		{"e", "denied", "denied"},
		{"", "denied", "denied"},
	} {
		if got := Hide(c.said, c.secret); got != c.want {
			t.Errorf("Hide(%q, %q) = %q, want %q", c.said, c.secret, got, c.want)
		}
	}
}
