package statement

import (
	"errors"
	"fmt"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/scenarios"
)

const (
	maxDataLen = 64 << 20
	// maxSubscriptions bounds what is drawn before a run, over all nodes and changes.
	maxSubscriptions = 50_000_000
)

// check refuses what cannot be run, or would do nothing.
func check(s *scenarios.Scenario) error {
	var all []error
	for i := range s.Sources {
		all = append(all, checkSource(s, &s.Sources[i]))
	}
	for i := range s.Groups {
		all = append(all, checkGroup(s, &s.Groups[i]))
	}
	for i, e := range s.Events {
		all = append(all, checkEvent(s, e, fmt.Sprintf("events.%d", i)))
	}
	return errors.Join(all...)
}

func checkSource(s *scenarios.Scenario, source *scenarios.Source) error {
	path, keys := "workload."+source.Name, param.Bind[sourceKeys](source.Keys)
	switch {
	case source.Size.High > maxDataLen:
		return s.Errorf(path+".size", "a statement holds at most 64MiB of data")
	case keys.TopicSkew > 0 && keys.Topics < 2:
		return s.Errorf(path+".topic_skew", "a skew does nothing with fewer than two topics; set topics")
	case source.Kind == scenarios.Preload && mayInclude(s, source.From, light):
		return s.Errorf(path+".from", "light clients have no store to preload; name a group of full nodes")
	}
	return nil
}

func mayInclude(s *scenarios.Scenario, t scenarios.Target, role string) bool {
	for i, g := range s.Groups {
		if g.Role == role && (t.Group == i || t.Group == scenarios.Any) {
			return true
		}
	}
	return false
}

func checkGroup(s *scenarios.Scenario, g *scenarios.Group) error {
	path, keys := "nodes."+g.Name, param.Bind[groupKeys](g.Keys)
	changes := 1 + float64(s.Duration/keys.Resubscribe)
	switch topics := topicCount(s); {
	case keys.Subscribe > topics && len(s.Sources) > 0:
		return s.Errorf(path+".subscribe", "cannot subscribe to %d topics when the workload has %d; raise a source's topics", keys.Subscribe, topics)
	case keys.Subscribe == 0 && keys.Resubscribe != param.Unlimited:
		return s.Errorf(path+".resubscribe", "these nodes have no subscriptions to change; set subscribe")
	case keys.Subscribe == 0 && keys.SubscribeSkew > 0:
		return s.Errorf(path+".subscribe_skew", "these nodes draw no topics; set subscribe")
	case changes*float64(g.Count)*float64(keys.Subscribe) > maxSubscriptions:
		return s.Errorf(path+".subscribe", "a group may draw at most %d subscriptions in a run; lower count or subscribe, or resubscribe less often", maxSubscriptions)
	case g.Behaviour.Name == affinitySpam && g.Params[versionName].Int == 1:
		return s.Errorf(path+".behaviour", "version 1 has no filters to send; set %s to 2", versionName)
	}
	return nil
}

const versionName = "protocol_version"

func checkEvent(s *scenarios.Scenario, e scenarios.Event, path string) error {
	if _, changed := e.Params[versionName]; changed {
		return s.Errorf(path, "%s cannot change in mid-run; give the nodes a group of their own", versionName)
	}
	if (e.Kind == majorSync || e.Kind == storeFault) && !mayInclude(s, e.Target, full) {
		return s.Errorf(path, "%s happens only to full nodes; name a group of them", e.Kind)
	}
	return nil
}
