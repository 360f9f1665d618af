package cli

import (
	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/config"
)

// commonFlags are the variables of the flags that most commands have.
type commonFlags struct {
	project config.Project
	verbose bool
}

// inventoryFlags are the flags of every command that loads targets.
func (c *commonFlags) inventoryFlags() []config.Flag {
	return append(c.project.InventoryFlags(), config.VerboseFlag(&c.verbose))
}

func (c *commonFlags) quotingFlag() config.Flag { return config.QuotingFlag(&c.project.KapitanQuoting) }

func (c *commonFlags) quoting() codec.Quoting {
	if c.project.KapitanQuoting {
		return codec.Kapitan
	}
	return codec.Safe
}

func jsonFlag(into *bool) config.Flag {
	return config.Flag{Name: "json", Into: config.Switch(into), LineOnly: true, Own: true, Usage: "print JSON"}
}

func helpFlag(given *bool) config.Flag {
	return config.Flag{Name: "help", Short: "h", Given: given, LineOnly: true, Usage: "show this help"}
}
