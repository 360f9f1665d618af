package reclass

import (
	"errors"
	"io/fs"
	"regexp"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/inventory/folder"
	"github.com/purser-dev/purser/internal/inventory/reclass/merge"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// configName is the optional file of settings in the inventory folder.
const configName = "reclass-config.yml"

type config struct {
	rules                  merge.Rules
	classesDir, targetsDir string
	composeNames           bool
	environment            string
	automaticParameters    bool

	ignoreMissing, warnMissing bool
	ignorable                  []*regexp.Regexp // nil stands for any name

	mappings         []classMapping
	mappingsUsePaths bool
}

func (inv *Inventory) readConfig(o Options) error {
	inv.config = config{
		rules: merge.DefaultRules(), classesDir: "classes", targetsDir: "targets", composeNames: o.ComposeTargetName,
		environment: "base", automaticParameters: true, warnMissing: true,
	}
	inv.rules.PrintJSON = o.PrintJSON
	document, warnings, err := inv.ReadYAML(inv.Inside(configName))
	inv.warnings = append(inv.warnings, folder.Bounded(warnings)...)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case document.Kind() != value.Map && !document.IsNull():
		return diag.Errorf(document.Pos(), "%s must be a mapping, but is %s", configName, schema.Describe(document))
	}
	var errs []error
	for _, entry := range document.Entries() {
		if !entry.Value.IsNull() {
			errs = append(errs, inv.set(entry.Key.Text(), entry.Value))
		}
	}
	return errors.Join(errs...)
}

func (c *config) set(key string, v value.Value) error {
	if flag := c.flags()[key]; flag != nil {
		*flag = v.Bool()
		return expect(key, v, v.Kind() == value.Bool, "true or false")
	}
	if text := c.texts()[key]; text != nil {
		*text = v.Text()
		return expect(key, v, v.Text() != "", "a string that is not empty")
	}
	switch key {
	case "reference_sentinels":
		return setPair(key, v, &c.rules.RefOpen, &c.rules.RefClose)
	case "export_sentinels":
		return setPair(key, v, &c.rules.QueryOpen, &c.rules.QueryClose)
	case "ignore_class_notfound_regexp":
		return eachString(key, v, c.addIgnorable)
	case "class_mappings":
		return eachString(key, v, c.addMapping)
	}
	return nil
}

func (c *config) flags() map[string]*bool {
	return map[string]*bool{
		"compose_node_name":                     &c.composeNames,
		"automatic_parameters":                  &c.automaticParameters,
		"ignore_class_notfound":                 &c.ignoreMissing,
		"ignore_class_notfound_warning":         &c.warnMissing,
		"class_mappings_match_path":             &c.mappingsUsePaths,
		"allow_scalar_over_dict":                &c.rules.ScalarOverMap,
		"allow_scalar_over_list":                &c.rules.ScalarOverList,
		"allow_dict_over_scalar":                &c.rules.MapOverScalar,
		"allow_list_over_scalar":                &c.rules.ListOverScalar,
		"allow_none_override":                   &c.rules.NullOverrides,
		"strict_constant_parameters":            &c.rules.StrictConstants,
		"ignore_overwritten_missing_references": &c.rules.IgnoreOverwrittenMissing,
	}
}

func (c *config) texts() map[string]*string {
	return map[string]*string{
		"classes_uri":              &c.classesDir,
		"nodes_uri":                &c.targetsDir,
		"default_environment":      &c.environment,
		"delimiter":                &c.rules.Delimiter,
		"escape_character":         &c.rules.Escape,
		"dict_key_override_prefix": &c.rules.OverridePrefix,
		"dict_key_constant_prefix": &c.rules.ConstantPrefix,
	}
}

func expect(key string, v value.Value, ok bool, wanted string) error {
	if ok {
		return nil
	}
	return diag.Errorf(v.Pos(), "%s must be %s, but is %s", key, wanted, schema.Describe(v))
}

func setPair(key string, v value.Value, opener, closer *string) error {
	items := v.Items()
	ok := len(items) == 2 && items[0].Text() != "" && items[1].Text() != ""
	if ok {
		*opener, *closer = items[0].Text(), items[1].Text()
	}
	return expect(key, v, ok, "a list of two strings")
}

// eachString visits the strings of a list, or a single one.
func eachString(key string, v value.Value, visit func(value.Value) error) error {
	items := v.Items()
	if v.Kind() != value.List {
		items = []value.Value{v}
	}
	var errs []error
	for _, item := range items {
		err := expect("an entry of "+key, item, item.Kind() == value.String, "a string")
		if err == nil {
			err = visit(item)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func (c *config) addIgnorable(written value.Value) error {
	pattern, err := compileRegexp(written.Text(), written)
	c.ignorable = append(c.ignorable, pattern)
	return err
}

func compileRegexp(pattern string, written value.Value) (*regexp.Regexp, error) {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return nil, diag.Errorf(written.Pos(), "%w", err).WithHint("the syntax is RE2, which has no look-around or back-references")
	}
	return compiled, nil
}

// ignores reports whether it is fine for that class not to exist.
func (c *config) ignores(class string) bool {
	for _, pattern := range c.ignorable {
		if at := pattern.FindStringIndex(class); at != nil && at[0] == 0 {
			return c.ignoreMissing
		}
	}
	return c.ignoreMissing && c.ignorable == nil
}
