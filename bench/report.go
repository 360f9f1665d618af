package main

import (
	"fmt"
	"os"
	"runtime"
	"text/tabwriter"
)

const megabyte = 1e6

// A goal that is missed is shown and does not fail the run: times depend on what else the machine does.
type goal struct {
	name, measured, wanted string
	met                    bool
}

func atMost(name string, measured, limit float64, unit string) goal {
	return goal{name, fmt.Sprintf("%.1f%s", measured, unit), fmt.Sprintf("at most %g%s", limit, unit), measured <= limit}
}

func atLeast(name string, measured, limit float64) goal {
	return goal{name, fmt.Sprintf("%.1fx", measured), fmt.Sprintf("at least %gx", limit), measured >= limit}
}

func (b *bench) report(jobs []*job, goals []goal) {
	fmt.Printf("\n%s/%s, %d cores, %s, medians of %d runs\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), b.runs)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "WORK\tWALL\tCPU\tPEAK MEMORY")
	for _, j := range jobs {
		fmt.Fprintf(table, "%s\t%.3f s\t%.3f s\t%.0f MB\n", j.name, median(j.wall), median(j.cpu), median(j.memory)/megabyte)
	}
	fmt.Fprintln(table, "\nGOAL\tMEASURED\tWANTED\tRESULT")
	for _, g := range goals {
		result := "MISSED"
		if g.met {
			result = "met"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", g.name, g.measured, g.wanted, result)
	}
}
