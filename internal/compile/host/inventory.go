package host

import (
	"fmt"

	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

func (h *host) TargetNames() []string {
	h.facts[Fact{Kind: FactNames}] = true
	names, err := h.world.targetNames()
	// A compile has opened the inventory before; only a host that is lent can meet this.
	for _, d := range diag.All(err) {
		d.Severity = diag.Warning
		h.Warn(d)
	}
	return names
}

func (h *host) Document(name string) (value.Value, error) {
	if name == h.target.Name && name != "" {
		return h.target.Document, nil
	}
	h.facts[Fact{FactTarget, name}] = true
	other, err := h.world.Target(name)
	if err != nil {
		return value.Value{}, err
	}
	return other.Document, nil
}

func (h *host) Selected(name string) bool {
	if name != h.target.Name {
		h.facts[Fact{FactSelected, name}] = true
	}
	return h.world.Selected[name]
}

func (h *host) IsInventory(path string) bool {
	return h.reader.Abs(path) == h.reader.Abs(h.world.InventoryPath)
}

func (h *host) Topics(name string) (value.Value, error) {
	h.facts[Fact{Kind: FactTopics}] = true
	all, err := h.world.allTopics()
	if err != nil {
		return value.Value{}, err
	}
	if name == "" {
		for _, topic := range all.Entries() {
			if err := h.checkConsumes(topic.Key.Text()); err != nil {
				return value.Value{}, err
			}
		}
		return all, nil
	}
	topic, found := all.Lookup(name)
	if !found {
		topic = value.NewMap(value.Field("parameters", value.NewMap(value.Field("targets", value.NewMap()))))
	}
	return topic, h.checkConsumes(name)
}

func (h *host) checkConsumes(topic string) error {
	if h.target.Name == "" || h.target.Settings.Topics.Get(topic).Get("consume").Bool() {
		return nil
	}
	return diag.Errorf(diag.Pos{}, "the target reads the topic %q without declaring it", topic).
		WithHint(fmt.Sprintf("set `parameters.kapitan.topics.%s.consume: true`", topic))
}
