package host

import (
	"fmt"

	"github.com/purser-dev/purser/internal/compile/cache"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

func (h *host) TargetNames() ([]string, func(string)) {
	names, err := h.shared.targetNames()
	// A compile has opened the inventory before; only a host that is lent can meet this.
	for _, d := range diag.All(err) {
		d.Severity = diag.Warning
		h.Warn(d)
	}
	return names, h.lookForTarget
}

func (h *host) lookForTarget(name string) {
	if asked := h.step.questions; !asked[cache.Question{Kind: cache.Names}] && (name == "" || name != h.target.Name) {
		asked[cache.Question{Kind: cache.Names, Name: name}] = true
	}
}

func (h *host) Selected(name string) bool {
	if name != h.target.Name {
		h.step.questions[cache.Question{Kind: cache.Selected, Name: name}] = true
	}
	return h.shared.Selected(name)
}

func (h *host) Document(name string) (value.Value, error) {
	if name == h.target.Name && name != "" {
		h.step.questions[cache.Question{Kind: cache.Document}] = true
		return h.target.Document, nil
	}
	h.step.questions[cache.Question{Kind: cache.Document, Name: name}] = true
	other, err := h.shared.Target(h.ctx, name)
	if err != nil {
		return value.Value{}, err
	}
	return other.Document, nil
}

func (h *host) Topics(name string) (value.Value, error) {
	h.step.questions[cache.Question{Kind: cache.Topics}] = true
	all, err := h.shared.allTopics(h.ctx)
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
	if h.target.Name == "" || h.target.Settings.Topics[topic].Consume {
		return nil
	}
	return diag.Newf("the target reads the topic %q without declaring it", topic).
		WithHint(fmt.Sprintf("set `parameters.kapitan.topics.%s.consume: true`", topic))
}
