// Command bench times purser on the fleet, beside stock go-jsonnet, and on 100 Helm targets. Both run
// beside Kapitan if the variable KAPITAN names that program.
//
//	go run ./bench -bin bin/purser
//
// The variable BENCH_REPOSITORY adds a real repository to that, and -repository times one alone.
// With -jsonnet it times one file of another code base instead:
//
//	go run ./bench -bin bin/purser -jsonnet kube-prometheus/example.jsonnet -J kube-prometheus/vendor
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
)

func main() {
	bin := flag.String("bin", "bin/purser", "the program to time")
	runs := flag.Int("runs", 5, "how often to run each job; Kapitan runs once")
	file := flag.String("jsonnet", "", "time the evaluation of this `file` instead of the fleet")
	library := flag.String("J", ".", "the search `folder` for -jsonnet")
	repository := flag.String("repository", "", "time the repository in this `folder` instead of the fleet")
	helm := flag.Bool("helm", false, "time only the Helm targets")
	diff := flag.Bool("diff", false, "time only purser diff")
	stock := flag.String("stock", "", "run one `part` of the stock baseline (bench starts itself this way)")
	flag.Parse()
	log.SetFlags(0)
	log.SetPrefix("bench: ")

	var err error
	if *stock != "" {
		err = runStock(*stock, *file, *library)
	} else {
		err = run(*bin, *runs, *file, *library, *repository, *helm, *diff)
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

func run(bin string, runs int, file, library, repository string, helm, diff bool) error {
	if runs < 1 {
		return errors.New("-runs must be at least 1")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	purser, purserErr := findProgram(bin)
	self, selfErr := os.Executable()
	if err := errors.Join(purserErr, selfErr); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "purser-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	b := &bench{ctx, purser, self, scratch, runs}
	if file != "" {
		return b.evaluation(file, library)
	}
	if diff {
		return b.diff()
	}
	if helm {
		return b.helm()
	}
	if repository == "" {
		repository = os.Getenv("BENCH_REPOSITORY")
		if err := errors.Join(b.fleet(), b.diff(), b.omegaconf(), b.helm()); err != nil || repository == "" {
			return err
		}
	}
	return b.repository(repository)
}

// findProgram returns an absolute path, since jobs run in other folders.
func findProgram(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}
