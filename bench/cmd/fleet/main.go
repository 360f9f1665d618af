// Command fleet writes the benchmark repository.
//
//	go run ./bench/cmd/fleet -targets 200 -out DIR
package main

import (
	"flag"
	"log"

	"github.com/purser-dev/purser/bench/fleet"
)

func main() {
	targets := flag.Int("targets", 200, "number of targets")
	seed := flag.Uint64("seed", fleet.DefaultSeed, "decides which services each target runs")
	out := flag.String("out", "", "folder to create")
	omegaconf := flag.Bool("omegaconf", false, "write the inventory in omegaconf's form")
	flag.Parse()
	log.SetFlags(0)
	if *out == "" {
		log.Fatal("-out is required")
	}
	write := fleet.Write
	if *omegaconf {
		write = fleet.WriteOmegaConf
	}
	if err := write(*out, *targets, *seed); err != nil {
		log.Fatal(err)
	}
}
