// Package envref finds the values of env refs: in the process, the env files and the stored default.
package envref

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/purser-dev/purser/pkg/diag"
)

const prefix = "KAPITAN_VAR_"

// spellings returns the variables that name a whole path, then those that name its last part. The strongest is first.
func spellings(refPath string) [][]string {
	refPath = path.Clean(refPath)
	of := func(name string) []string {
		name, portable := prefix+name, prefix+exportable(name)
		if portable == name {
			return slices.Compact([]string{name, strings.ToUpper(name)})
		}
		return slices.Compact([]string{name, strings.ToUpper(name), portable, strings.ToUpper(portable)})
	}
	if !strings.Contains(refPath, "/") {
		return [][]string{of(refPath)}
	}
	return [][]string{of(strings.ReplaceAll(refPath, "/", "_")), of(path.Base(refPath))}
}

func exportable(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '.' || r == '/' {
			return '_'
		}
		return r
	}, name)
}

// Variable returns the name to tell a user: the shortest that a shell can export.
func Variable(refPath string) string { return prefix + exportable(path.Base(refPath)) }

// PathVariable is Variable for the whole path.
func PathVariable(refPath string) string { return prefix + exportable(path.Clean(refPath)) }

// An Environment is the process's variables and the env files as they were read.
type Environment struct {
	Warnings []*diag.Diagnostic

	sources *Sources
	files   []*envFile
}

// Origin says where a value comes from.
type Origin uint8

// The origins.
const (
	Nowhere Origin = iota
	Process
	File
	Default
)

// An Answer is the outcome of looking for one ref's value.
type Answer struct {
	Value    string
	Origin   Origin
	Variable string // the one that gave the value, or else the one to set
	File     string // the env file, if that is the origin

	path                         string
	strict                       bool
	skippedEmpty, skippedDefault bool
}

// Lookup returns the value of a ref. stored is its default, or nil.
func (e *Environment) Lookup(refPath string, stored *string) Answer {
	answer := Answer{Variable: Variable(refPath), path: refPath, strict: e.sources.Strict}
	for _, names := range spellings(refPath) {
		if e.find(&answer, names) {
			return answer
		}
		if answer.skippedEmpty {
			break // an undefined secret of one environment must not fall back to that of another
		}
	}
	switch {
	case stored == nil:
	case answer.strict:
		answer.skippedDefault = true
	default:
		answer.Value, answer.Origin = *stored, Default
	}
	return answer
}

func (e *Environment) find(answer *Answer, names []string) bool {
	for _, name := range names {
		if text, set := e.sources.LookupEnv(name); set && answer.accept(text, Process, name, "") {
			return true
		}
	}
	for _, file := range slices.Backward(e.files) {
		for _, name := range names {
			if text, set := file.values[name]; set && answer.accept(text, File, name, file.name) {
				return true
			}
		}
	}
	return false
}

func (a *Answer) accept(text string, origin Origin, variable, file string) bool {
	if text == "" && a.strict {
		a.skippedEmpty, a.Variable = true, variable
		return false
	}
	a.Value, a.Origin, a.Variable, a.File = text, origin, variable, file
	return true
}

// Found reports whether the ref has a value.
func (a Answer) Found() bool { return a.Origin != Nowhere }

// Note returns what a user should hear about a value that was found, or nil.
func (a Answer) Note() *diag.Diagnostic {
	switch {
	case a.Origin == Default && a.Value == "":
		return diag.Notef(diag.Pos{}, "?{env:%s} uses its stored default, which is empty: %s is not set", a.path, a.Variable)
	case a.Origin == Default:
		return diag.Notef(diag.Pos{}, "?{env:%s} uses its stored default: %s is not set", a.path, a.Variable)
	case a.Found() && a.Value == "":
		return diag.Notef(diag.Pos{}, "?{env:%s} is empty: %s is set to nothing", a.path, a.Variable)
	}
	return nil
}

// Missing returns the error for a ref with no value. file would hold its default, and writeCommand stores one.
func (a Answer) Missing(file, writeCommand string) *diag.Diagnostic {
	reason := a.Variable + " is not set"
	if a.skippedEmpty {
		reason = a.Variable + " is empty, which --strict-env does not accept"
	}
	hint := fmt.Sprintf("set %s in the environment or an env file", a.Variable)
	if whole := PathVariable(a.path); whole != Variable(a.path) && !a.skippedEmpty {
		hint = fmt.Sprintf("set %s or %s in the environment or an env file", a.Variable, whole)
	}
	switch {
	case a.skippedDefault:
		reason += ", and --strict-env ignores the default in " + file
	case a.strict:
		hint += "; without --strict-env, a default would do: " + writeCommand
	default:
		reason += ", and there is no default in " + file
		hint += ", or store a default: " + writeCommand
	}
	return diag.Newf("?{env:%s} has no value: %s", a.path, reason).WithHint(hint)
}
