package tree

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/inventory/omegaconf/expr"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// built returns text that a resolver has made, within the target's limit.
func (c *Call) built(s string) (Operand, error) { return text(s), c.r.spendText(c.Node, len(s)) }

func (c *Call) escape() (Operand, error) {
	printed, err := c.r.print(c.Node, c.Args[0])
	if err != nil {
		return Operand{}, err
	}
	return c.built(literalStart + printed + literalEnd)
}

// fallback gives the text of nested oc.select calls, which the next evaluation runs.
func (c *Call) fallback() (Operand, error) {
	var b strings.Builder
	for i, arg := range c.Args {
		printed, err := c.r.print(c.Node, arg)
		if err == nil {
			err = c.r.spendText(c.Node, len(printed))
		}
		if err != nil {
			return Operand{}, err
		}
		if i < len(c.Args)-1 {
			printed = "${oc.select:" + printed + ","
		}
		b.WriteString(printed)
	}
	return text(b.String() + strings.Repeat("}", len(c.Args)-1)), nil
}

func (c *Call) yaml() (Operand, error) {
	n, err := c.require(c.Node.Root(), "a mapping or a list", value.Map, value.List)
	if err != nil {
		return Operand{}, err
	}
	v, err := c.Resolved(n)
	if err == nil {
		err = c.r.spendText(c.Node, model.Measure(&v).Text)
	}
	if err != nil {
		return Operand{}, err
	}
	style := codec.YAMLStyle{FlatLists: true, Quoting: c.r.host.Quoting()}
	if style.Quoting == codec.Safe {
		v = mapScalars(v, quoteVariable)
	}
	return text(string(codec.AppendYAML(nil, style, v))), nil
}

// quoteVariable keeps a string one, whatever the variable whose tag it holds turns out to be.
func quoteVariable(v value.Value) value.Value {
	if strings.Contains(v.Text(), "?{env:") || strings.Contains(v.Text(), "?<env:") {
		return v.WithStyle(value.MustQuote)
	}
	return v
}

func mapScalars(v value.Value, change func(value.Value) value.Value) value.Value {
	if !model.IsContainer(v) {
		return change(v)
	}
	t, _ := rebuild(Operand{Value: v}, func(member Operand) (Term, error) { return Literal(mapScalars(member.Value, change)), nil })
	return t.value
}

func (c *Call) fromFile() (Operand, error) {
	path, err := c.text(0)
	if err != nil {
		return Operand{}, err
	}
	data, exists, err := c.r.host.ReadFile(path)
	switch {
	case err != nil:
		return Operand{}, c.Because(err)
	case !exists && c.r.host.Quoting() != codec.Kapitan:
		return Operand{}, c.Errorf("there is no file %s; the path starts at the project's folder", path)
	case !exists:
		c.Report(diag.Warningf(c.Node.value.Pos(), "there is no file %s, so %s gets the text FILE NOT EXISTS", path, c.Node.name()).
			WithHint("the path of from_file starts at the project's folder"))
		return text("FILE NOT EXISTS"), nil
	case !utf8.Valid(data):
		return Operand{}, c.Errorf("%s is not UTF-8 text", path)
	}
	return c.built(strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n"))
}

func (c *Call) env() (Operand, error) {
	name, err := c.text(0)
	if err != nil {
		return Operand{}, err
	}
	switch set, ok := c.r.host.LookupEnv(name); {
	case ok:
		return text(set), nil
	case len(c.Args) == 1:
		return Operand{}, c.Errorf("the variable %s is not set", name).WithHint("set it, or give a default: ${oc.env:" + name + ",DEFAULT}")
	case c.Args[1].Kind() == value.Null:
		return Operand{}, nil
	}
	printed, err := c.r.print(c.Node, c.Args[1])
	return text(printed), err
}

func (c *Call) decode() (Operand, error) {
	if c.Args[0].Kind() == value.Null {
		return Operand{}, nil
	}
	source, err := c.text(0)
	if err == nil {
		err = c.r.spendText(c.Node, len(source))
	}
	if err != nil {
		return Operand{}, err
	}
	e, syntaxErr := expr.ParseElement(source)
	if syntaxErr != nil {
		return Operand{}, c.Errorf("the text is not one argument: %w", syntaxErr).WithHint("oc.create reads YAML")
	}
	return c.r.evaluate(c.Node, e)
}

// Create is OmegaConf.create, whose result is a root of its own.
func (c *Call) Create(o Operand) (Operand, error) { return c.created(o, nil) }

func (c *Call) created(o Operand, parent *Node) (Operand, error) {
	if o.Kind() == value.String {
		var err error
		if o.Value, err = c.parseYAML(o.Value.Text()); err != nil {
			return Operand{}, err
		}
	}
	switch {
	case o.Kind() == value.Null:
		return o, nil
	case !o.isContainer():
		return Operand{}, c.needs("a mapping, a list or YAML for one", o)
	}
	return c.loose(o, parent)
}

func (c *Call) parseYAML(source string) (value.Value, error) {
	var repeated error
	v, err := codec.ReadYAML([]byte(source), codec.ReadOptions{Private: true, Warn: func(d *diag.Diagnostic) {
		if errors.Is(d, codec.ErrRepeatedKey) {
			repeated = errors.New("a key is written twice")
		}
	}})
	if err = cmp.Or(err, repeated); err != nil {
		return v, c.Errorf("the text is not valid YAML: %s", diag.All(err)[0].Message)
	}
	if err := c.r.work(c.Node, model.Measure(&v).Values); err != nil {
		return v, err
	}
	switch v = mapScalars(v, retype); v.Kind() {
	case value.Null:
		v = value.NewMap()
	case value.String:
		v = value.NewMap(value.Entry{Key: v})
	}
	return model.Placed(v, &c.Node.value), nil
}

var exponentFloat = regexp.MustCompile(`^[-+]?[0-9]+(_[0-9]+)*(\.[0-9_]*)?[eE][-+]?[0-9]+$`)

// retype turns a scalar into what OmegaConf's own YAML reader makes of it.
func retype(v value.Value) value.Value {
	if v.Kind() == value.String && v.Style() == value.Bare && exponentFloat.MatchString(v.Text()) {
		number, _ := strconv.ParseFloat(strings.ReplaceAll(v.Text(), "_", ""), 64) // out of range is infinity
		return value.NewFloat(number)
	}
	return withoutDate(v)
}
