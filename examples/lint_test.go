package examples

import "testing"

func TestShopPassesLint(t *testing.T) {
	checkOut(t, "shop").run("purser lint --fail-on-warning")
}
