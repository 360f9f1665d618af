//go:build !linux

package collector

func askForHugePages(uint64) {}
