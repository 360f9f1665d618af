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
		{"Hunter2-horse.", "hunter2-horse is not a number", "[redacted] is not a number"},
		{"Été-2024", "été-2024 ÉTÉ-2024", "[redacted] [redacted]"},
		{"731", "pin 731: a.py:731:5 1731 731.5 NzMx", "pin [redacted]: a.py:731:5 1731 731.5 [redacted]"},
		{"731", "731.", "[redacted]."},
		{"a", `"a" is not a number`, `"[redacted]" is not a number`},
		{"e", "denied", "denied"},
		{"", "denied", "denied"},
	} {
		if got := Hide(c.said, c.secret); got != c.want {
			t.Errorf("Hide(%q, %q) = %q, want %q", c.said, c.secret, got, c.want)
		}
	}
}
