package validate

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"math"
	"regexp"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

var errFormat = errors.New("it is not in that format")

func formatWords() map[string]string {
	return map[string]string{
		"byte": "base64", "int32": "an integer that fits 32 bits", "quantity": "a quantity, such as 250m, 2 or 512Mi",
		"date-time": "a time, such as 2030-01-02T15:04:05Z",
	}
}

// kubernetesFormats are those that Kubernetes adds to JSON Schema's, or means differently.
func kubernetesFormats() []*jsonschema.Format {
	quantity := regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$`)
	ofStrings := func(name string, fits func(string) bool) *jsonschema.Format {
		return &jsonschema.Format{Name: name, Validate: func(v any) error {
			if text, ok := v.(string); ok && !fits(text) {
				return errFormat
			}
			return nil
		}}
	}
	return []*jsonschema.Format{
		ofStrings("quantity", func(text string) bool { return quantity.MatchString(strings.TrimSpace(text)) }),
		ofStrings("duration", func(string) bool { return true }), // it is not ISO 8601's
		ofStrings("byte", func(text string) bool {
			_, err := base64.StdEncoding.DecodeString(text)
			return err == nil
		}),
		{Name: "int32", Validate: func(v any) error {
			number, _ := v.(json.Number)
			if f, _ := number.Float64(); f < math.MinInt32 || f > math.MaxInt32 {
				return errFormat
			}
			return nil
		}},
	}
}
