package value_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"testing"

	"github.com/purser-dev/purser/pkg/value"
)

func ExampleValue_MarshalJSON() {
	redis := value.NewMap(value.Field("port", value.NewString("6379")), value.Field("replicas", value.NewInt(3)))
	text, err := json.Marshal(redis)
	fmt.Println(string(text), err)
	// Output: {"port":"6379","replicas":3} <nil>
}

func ExampleValue_Decode() {
	var redis struct {
		Port     string
		Replicas int
	}
	err := value.NewMap(value.Field("port", value.NewString("6379")), value.Field("replicas", value.NewInt(3))).Decode(&redis)
	fmt.Printf("%+v %v\n", redis, err)
	// Output: {Port:6379 Replicas:3} <nil>
}

func TestEveryKindBecomesJSON(t *testing.T) {
	v := value.NewMap(
		value.Entry{Key: value.NewInt(80), Value: value.NewBigInt(new(big.Int).Lsh(big.NewInt(1), 70))},
		value.Entry{Key: value.NewBool(true), Value: value.NewList(value.Value{}, value.NewFloat(0.5), value.NewMap())},
		value.Field("a\"", value.NewList(value.NewBytes([]byte{0xff}), value.NewDate("2020-01-02"))),
	)
	const want = `{"80":1180591620717411303424,"true":[null,0.5,{}],"a\"":["/w==","2020-01-02"]}`
	if got, err := json.Marshal(v); string(got) != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
	if got, err := value.NewList(value.NewFloat(math.NaN())).MarshalJSON(); err == nil {
		t.Errorf("NaN became %s", got)
	}
}
