package python

import (
	"cmp"
	"encoding/hex"
	"errors"
	"math/big"
	"strconv"

	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/inventory/omegaconf/tree"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// Any other op from Python is a question about the tree. serve.py is the other half.
const (
	opLoad   = "load"
	opCall   = "call"
	opResult = "result"
	opRaise  = "raise"
)

// A message is one line, in either direction.
type message struct {
	Op     string  `json:"op"`
	Text   string  `json:"text"`
	Values []datum `json:"values,omitempty"`
	Fault  int     `json:"fault"`  // the number of purser's own error
	Absent bool    `json:"absent"` // that error is for a key without a value

	Names     []string `json:"names,omitempty"`
	Trace     string   `json:"trace,omitempty"`
	Line      int      `json:"line,omitempty"`
	Printed   string   `json:"printed,omitempty"`
	Opened    []string `json:"opened,omitempty"`
	Listed    []string `json:"listed,omitempty"`
	Tested    []string `json:"tested,omitempty"`
	Untracked bool     `json:"untracked,omitempty"`
}

// A datum is a value under the name of its Python type. A live one is a handle, whose number is its text.
type datum struct {
	Type  string  `json:"type"`
	Text  string  `json:"text"`
	Items []datum `json:"items,omitempty"` // of a dict: each key, and then its value
}

func (s *Session) encodeAll(all []tree.Operand) []datum {
	data := make([]datum, len(all))
	for i, o := range all {
		data[i] = s.encode(o)
	}
	return data
}

func (s *Session) encode(o tree.Operand) datum {
	if o.Live != nil {
		class := map[value.Kind]string{value.Map: "DictConfig", value.List: "ListConfig"}[o.Kind()]
		return datum{Type: cmp.Or(class, "Node"), Text: strconv.Itoa(s.handleOf(o.Live))}
	}
	if o.Kind() == value.Bytes {
		return datum{Type: "bytes", Text: hex.EncodeToString([]byte(o.Value.Text()))}
	}
	types := [...]string{value.Null: "None", value.Bool: "bool", value.Int: "int", value.Float: "float", value.List: "list", value.Map: "dict"}
	d := datum{Type: cmp.Or(types[o.Kind()], "str")}
	if !model.IsContainer(o.Value) {
		d.Text = pyfmt.Str(o.Value)
	}
	for i := range o.Value.Len() {
		key, member := o.Part(i)
		if key != nil {
			d.Items = append(d.Items, s.encode(tree.Operand{Value: *key}))
		}
		d.Items = append(d.Items, s.encode(member))
	}
	return d
}

func (s *Session) handleOf(n *tree.Node) int {
	if s.handle[n] == 0 {
		if s.handle == nil {
			s.handle, s.nodes = map[*tree.Node]int{}, map[int]*tree.Node{}
		}
		s.handles++
		s.handle[n], s.nodes[s.handles] = s.handles, n
	}
	return s.handle[n]
}

func (s *Session) decodeAll(data []datum) ([]tree.Operand, error) {
	all := make([]tree.Operand, len(data))
	for i, d := range data {
		var err error
		if all[i], err = s.decode(d); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (s *Session) decode(d datum) (o tree.Operand, err error) {
	switch d.Type {
	case "list", "dict":
		return s.decodeContainer(d)
	case "handle":
		number, _ := strconv.Atoi(d.Text)
		if o.Live = s.nodes[number]; o.Live == nil {
			err = errors.New("it uses a part of another target's tree, which it has kept from an earlier call")
		}
	case "bool":
		o.Value = value.NewBool(d.Text == "True")
	case "int":
		integer, _ := new(big.Int).SetString(d.Text, 10)
		o.Value = value.NewBigInt(integer)
	case "float":
		number, _ := strconv.ParseFloat(d.Text, 64)
		o.Value = value.NewFloat(number)
	case "bytes":
		data, _ := hex.DecodeString(d.Text)
		o.Value = value.NewBytes(data)
	case "str":
		o.Value = value.NewString(d.Text)
	}
	return o, err
}

func (s *Session) decodeContainer(d datum) (tree.Operand, error) {
	items, err := s.decodeAll(d.Items)
	if err != nil || d.Type == "list" {
		return tree.PlainList(items), err
	}
	keys, members := make([]value.Value, len(items)/2), make([]tree.Operand, len(items)/2)
	for i := range keys {
		keys[i], members[i] = items[2*i].Value, items[2*i+1]
	}
	return tree.PlainMap(keys, members), nil
}

// answer replies to a question about the tree. A fault goes to Python, which may catch it.
func (s *Session) answer(c *tree.Call, question message) message {
	var results []tree.Operand
	args, err := s.decodeAll(question.Values)
	if err != nil {
		err = c.Because(err)
	} else {
		err = c.Catching(func() (err error) {
			results, err = ask(c, question.Op, args)
			return err
		})
	}
	if err != nil {
		s.faults = append(s.faults, err)
		return message{Op: opRaise, Text: diag.All(err)[0].Message, Fault: len(s.faults), Absent: c.IsAbsent(err)}
	}
	return message{Op: opResult, Values: s.encodeAll(results)}
}

// ask takes the arguments that serve.py sends for op, of which the first is a handle unless it makes a new one.
func ask(c *tree.Call, op string, args []tree.Operand) ([]tree.Operand, error) {
	var o tree.Operand
	var err error
	switch n := args[0].Live; op {
	case "child":
		o, err = c.Child(n, args[1].Value)
	case "select":
		var found bool
		if o, found, err = c.Select(n, args[1].Value.Text()); !found {
			return nil, err
		}
	case "len":
		o.Value = value.NewInt(int64(n.Len()))
	case "keys":
		o.Value = value.NewList(n.Keys()...)
	case "key":
		o.Value = n.Key()
	case "parent":
		o.Live = n.Parent()
	case "full_key":
		o.Value = value.NewString(n.FullKey())
	case "stored":
		o.Value = n.Stored()
	case "resolved":
		o.Value, err = c.Resolved(n)
	case "equal":
		o.Value = value.NewBool(c.Equal(args[0], args[1]))
	case "add":
		o, err = c.AddLists(args[0], args[1])
	case "create":
		o, err = c.Create(args[0])
	case "merge":
		o, err = c.Merge(args)
	}
	return []tree.Operand{o}, err
}
