package cli

import (
	"fmt"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/project"
)

func inventoryPathFlag() flag {
	return flag{name: "inventory-path", kind: textFlag, meta: "DIR", preset: preset("./inventory"), usage: "the folder with targets/ and classes/"}
}

func verboseFlag() flag {
	return flag{name: "verbose", short: "v", usage: "say more about what happens"}
}

// inventoryFlags are the flags of every command that loads targets.
func inventoryFlags() []flag {
	backendKeys := func(name string) []string { return []string{"inventory_backend." + name, "global." + name} }
	return []flag{
		inventoryPathFlag(),
		{name: "inventory-backend", kind: textFlag, preset: preset("reclass"), choices: []string{"reclass", "reclass-rs", "omegaconf"},
			keys: backendKeys("inventory-backend"), usage: "reclass-rs is the same as reclass; omegaconf is not supported"},
		{name: "compose-target-name", keys: []string{"global.compose-target-name", "compile.compose-node-name", "global.compose-node-name"},
			usage: "name targets/eu/web.yml eu.web, not web"},
		{name: "enable-class-wildcards", keys: backendKeys("enable-class-wildcards"), usage: "expand *, ? and [...] in class names"},
		{name: "migrate", ignored: true},
		verboseFlag(),
	}
}

func refsPathFlag() flag {
	return flag{name: "refs-path", kind: textFlag, meta: "DIR", preset: preset("./refs"), usage: "the folder of ref files"}
}

// refsFlags are the flags of every command that reveals refs.
func refsFlags() []flag {
	return []flag{
		refsPathFlag(),
		{name: "file-refs-path", kind: textFlag, meta: "DIR", preset: preset("./secrets"), own: true, usage: "the folder that file refs read"},
		{name: "env-file", kind: listFlag, meta: "FILE", own: true, usage: "read KAPITAN_VAR_ variables from these files; a later one wins (default .env, if it exists)"},
		{name: "strict-env", env: "PURSER_STRICT_ENV", own: true, usage: "an env ref that is empty or has only a stored default is an error"},
	}
}

func quotingFlag() flag {
	return flag{name: "quoting", kind: textFlag, preset: preset("safe"), choices: []string{"safe", "kapitan"}, env: "PURSER_QUOTING", own: true,
		usage: "safe quotes every string that a YAML reader could misread; kapitan gives Kapitan's bytes"}
}

func labelsFlag() flag {
	return flag{name: "labels", short: "l", kind: optionalListFlag, meta: "KEY=VALUE", usage: "only the targets that carry all of these labels"}
}

func jsonFlag() flag {
	return flag{name: "json", lineOnly: true, own: true, usage: "print JSON"}
}

// openProject opens the working folder by those of the shared flags that the command has.
func (in *invocation) openProject() (*project.Project, error) {
	if in.String("inventory-backend") == "omegaconf" {
		return nil, diag.Errorf(diag.Pos{}, "the omegaconf inventory backend is not supported").
			WithHint("purser reads reclass inventories: remove inventory-backend from the command line and from .kapitan")
	}
	return project.Open(project.Options{
		InventoryPath:     in.String("inventory-path"),
		ComposeTargetName: in.Bool("compose-target-name"),
		ClassWildcards:    in.Bool("enable-class-wildcards"),
		RefsPath:          in.String("refs-path"),
		FileRefsPath:      in.String("file-refs-path"),
		EnvFiles:          in.StringSlice("env-file"),
		StrictEnv:         in.Bool("strict-env"),
	})
}

func (in *invocation) quoting() codec.Quoting {
	quoting, _ := codec.ParseQuoting(in.String("quoting")) // the flag's choices are checked
	return quoting
}

// pairs reads a list of KEY=VALUE.
func (in *invocation) pairs(name string) (map[string]string, error) {
	pairs := map[string]string{}
	for _, text := range in.StringSlice(name) {
		key, val, ok := strings.Cut(text, "=")
		if !ok {
			return nil, fmt.Errorf("--%s takes KEY=VALUE, and %q has no =", name, text)
		}
		pairs[key] = val
	}
	return pairs, nil
}
