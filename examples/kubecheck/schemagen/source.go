package main

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

// source is the parsed API packages, and those of Kubernetes that they import.
type source struct {
	packages map[string]*apiPackage // by import path
	version  string                 // of Kubernetes
}

type apiPackage struct {
	path, group string
	types       map[string]declaration
	kinds       []string // those that it registers, less the lists
}

type declaration struct {
	ast.Expr
	file *ast.File
}

func (p *apiPackage) apiVersion() string { return path.Join(p.group, path.Base(p.path)) }

func load(patterns ...string) (*source, error) {
	const format = `{{with .Module}}{{$.ImportPath}}|{{.Version}}|{{$.DepOnly}}|{{$.Dir}}|{{join $.GoFiles "|"}}{{end}}`
	list := exec.CommandContext(context.Background(), "go", append([]string{"list", "-deps", "-f", format}, patterns...)...)
	list.Stderr = os.Stderr
	out, err := list.Output()
	if err != nil {
		return nil, err
	}
	s := &source{packages: map[string]*apiPackage{}}
	for line := range strings.Lines(string(out)) {
		fields := strings.Split(strings.TrimSpace(line), "|")
		if !strings.HasPrefix(line, "k8s.io/api") && !strings.HasPrefix(line, "k8s.io/kube-aggregator") {
			continue
		}
		p, err := parsePackage(fields[0], fields[3], fields[4:])
		if err != nil {
			return nil, err
		}
		if s.packages[p.path] = p; fields[2] == "true" {
			p.kinds = nil
		} else if p.path == "k8s.io/api/core/v1" {
			s.version = "1" + strings.TrimPrefix(fields[1], "v0")
		}
	}
	return s, nil
}

func parsePackage(importPath, dir string, names []string) (*apiPackage, error) {
	p := &apiPackage{path: importPath, types: map[string]declaration{}}
	for _, name := range names {
		if name == "" || strings.Contains(name, "generated") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, name), nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", importPath, err)
		}
		ast.Inspect(file, func(node ast.Node) bool {
			p.note(node, file)
			return true
		})
	}
	return p, nil
}

func (p *apiPackage) note(node ast.Node, file *ast.File) {
	switch n := node.(type) {
	case *ast.TypeSpec:
		p.types[n.Name.Name] = declaration{n.Type, file}
	case *ast.ValueSpec:
		if n.Names[0].Name == "GroupName" {
			p.group = literal(n.Values[0])
		}
	case *ast.CallExpr:
		if method, ok := n.Fun.(*ast.SelectorExpr); ok && method.Sel.Name == "AddKnownTypes" {
			for _, arg := range n.Args {
				if kind := registered(arg); kind != "" && !strings.HasSuffix(kind, "List") {
					p.kinds = append(p.kinds, kind)
				}
			}
		}
	}
}

// registered returns Kind for &Kind{}.
func registered(arg ast.Expr) string {
	if address, ok := arg.(*ast.UnaryExpr); ok {
		if made, ok := address.X.(*ast.CompositeLit); ok {
			if name, ok := made.Type.(*ast.Ident); ok {
				return name.Name
			}
		}
	}
	return ""
}

func literal(e ast.Expr) string {
	quoted, ok := e.(*ast.BasicLit)
	if !ok || quoted == nil {
		return ""
	}
	text, _ := strconv.Unquote(quoted.Value) // it was parsed
	return text
}

// imported returns the package that a file calls by that name, or nil.
func (s *source) imported(file *ast.File, name string) *apiPackage {
	for _, spec := range file.Imports {
		importPath := literal(spec.Path)
		if spec.Name != nil && spec.Name.Name == name || spec.Name == nil && path.Base(importPath) == name {
			return s.packages[importPath]
		}
	}
	return nil
}
