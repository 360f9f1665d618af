// Command bench times purser on the fleet, beside stock go-jsonnet, and on 100 Helm targets. Compiles run
// beside Kapitan too if the variable KAPITAN names that program.
//
//	go run ./bench -bin bin/purser
//
// -repository adds a real repository, -jsonnet adds one file of another code base, and -only selects suites:
//
//	go run ./bench -bin bin/purser -only jsonnet -jsonnet kube-prometheus/example.jsonnet -J kube-prometheus/vendor
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
)

type options struct {
	bin, only, repository, file, library string
	runs                                 int
}

func main() {
	var o options
	flag.StringVar(&o.bin, "bin", "bin/purser", "the program to time")
	flag.IntVar(&o.runs, "runs", 5, "how often to run each job; Kapitan runs once on the fleet")
	flag.StringVar(&o.only, "only", "", "run only these `suites`, of fleet,diff,omegaconf,helm,repository,jsonnet")
	flag.StringVar(&o.repository, "repository", "", "also time the repository in this `folder`")
	flag.StringVar(&o.file, "jsonnet", "", "also time the evaluation of this `file`")
	flag.StringVar(&o.library, "J", ".", "the search `folder` for -jsonnet")
	stock := flag.String("stock", "", "run one `part` of the stock baseline (bench starts itself this way)")
	flag.Parse()
	log.SetFlags(0)
	log.SetPrefix("bench: ")

	var err error
	if *stock != "" {
		err = runStock(*stock, o.file, o.library)
	} else {
		err = run(o)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// A bench is one run of the benchmark.
type bench struct {
	ctx     context.Context
	purser  string
	self    string
	scratch string // holds the fleets and the cache
	runs    int
}

func run(o options) error {
	if o.runs < 1 {
		return errors.New("-runs must be at least 1")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	purser, purserErr := findProgram(o.bin)
	self, selfErr := os.Executable()
	if err := errors.Join(purserErr, selfErr); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "purser-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	suites, err := (&bench{ctx, purser, self, scratch, o.runs}).suites(o)
	for _, s := range suites {
		err = errors.Join(err, s.run())
	}
	return err
}

type suite struct {
	name string
	run  func() error
}

// suites returns those that the options select.
func (b *bench) suites(o options) ([]suite, error) {
	all := []suite{{"fleet", b.fleet}, {"diff", b.diff}, {"omegaconf", b.omegaconf}, {"helm", b.helm}}
	if o.repository != "" {
		all = append(all, suite{"repository", func() error { return b.repository(o.repository) }})
	}
	if o.file != "" {
		all = append(all, suite{"jsonnet", func() error { return b.evaluation(o.file, o.library) }})
	}
	if o.only == "" {
		return all, nil
	}
	var selected []suite
	for name := range strings.SplitSeq(o.only, ",") {
		i := slices.IndexFunc(all, func(s suite) bool { return s.name == name })
		if i < 0 {
			return nil, fmt.Errorf("-only: there is no suite %q; repository and jsonnet need the flag of their name", name)
		}
		selected = append(selected, all[i])
	}
	return selected, nil
}

// findProgram returns an absolute path, since jobs run in other folders.
func findProgram(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}
