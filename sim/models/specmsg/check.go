package specmsg

import (
	"errors"
	"slices"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/specmsg"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/chain"
	"github.com/hearsay-sim/hearsay/scenarios"
)

// check refuses what makes no sense for chains, or would mislead by doing nothing.
func check(s *scenarios.Scenario) error {
	var all []error
	for i := range s.Groups {
		all = append(all, checkChains(s, i), checkOverrides(s, i))
	}
	for i := range s.Sources {
		all = append(all, checkSource(s, &s.Sources[i]))
	}
	for _, e := range s.Events {
		all = append(all, checkChange(s, e))
	}
	return errors.Join(all...)
}

// defaultChains is how many the first group collates if no group says.
const defaultChains = 2

// chainsOf is how many chains a group has of its own.
func chainsOf(s *scenarios.Scenario, group int) int {
	declares := func(g scenarios.Group) bool { return g.Keys["chains"].Int > 0 }
	if group == 0 && !slices.ContainsFunc(s.Groups, declares) {
		return min(defaultChains, s.Groups[0].Count)
	}
	return int(s.Groups[group].Keys["chains"].Int)
}

// homeOf returns the group whose chains a group collates, or [scenarios.Any].
func homeOf(s *scenarios.Scenario, group int) int {
	if name := s.Groups[group].Keys["joins"].Text; name != "" {
		return s.GroupIndex(name)
	}
	if chainsOf(s, group) > 0 {
		return group
	}
	for i := range s.Groups {
		if chainsOf(s, i) > 0 {
			return i
		}
	}
	return scenarios.Any
}

func checkChains(s *scenarios.Scenario, group int) error {
	g := &s.Groups[group]
	path, keys := "nodes."+g.Name, param.Bind[groupKeys](g.Keys)
	switch home := homeOf(s, group); {
	case keys.Chains > 0 && keys.Joins != "":
		return s.Errorf(path+".joins", "a group has chains of its own or joins another group's; remove chains or joins")
	case keys.Chains > g.Count && g.Count > 0:
		return s.Errorf(path+".chains", "%d chains need a collator each, but the group has %d; raise count or lower chains", keys.Chains, g.Count)
	case keys.Joins != "" && home == scenarios.Any:
		return s.Errorf(path+".joins", "there is no group %q", keys.Joins)
	case g.Count > 0 && (home == scenarios.Any || chainsOf(s, home) == 0 || s.Groups[home].Count == 0):
		return s.Errorf(path, "the group has no chains to collate; give it chains, or let it join a group that has chains and nodes")
	}
	return nil
}

// isShared says whether a constant describes the relay chain.
func isShared(name string) bool {
	_, shared := relayParams.Find(name)
	return shared || name == "relay_block_time" || name == "relay_window"
}

func checkOverrides(s *scenarios.Scenario, group int) error {
	g, home := &s.Groups[group], homeOf(s, group)
	var all []error
	for _, c := range s.Declared().Params.Constants() {
		_, timed := timingParams.Find(c.Name)
		_, executed := runtimeParams.Find(c.Name)
		switch path, value := "nodes."+g.Name+".params."+c.Name, g.Params[c.Name]; {
		case value == s.Params[c.Name]:
		case isShared(c.Name):
			all = append(all, s.Errorf(path, "all chains share this constant; set it under the scenario's params"))
		case (timed || executed) && home != scenarios.Any && value != s.Groups[home].Params[c.Name]:
			all = append(all, s.Errorf(path, "this constant belongs to the chain; set it in the group %s, whose chains these nodes collate", s.Groups[home].Name))
		}
	}
	return errors.Join(all...)
}

func checkChange(s *scenarios.Scenario, e scenarios.Event) error {
	for _, c := range s.Declared().Params.Constants() {
		_, changed := e.Params[c.Name]
		if _, timed := timingParams.Find(c.Name); changed && (timed || isShared(c.Name)) {
			return s.Errorf("events", "%s: %s cannot change in mid-run", e, c.Name)
		}
	}
	return nil
}

func checkSource(s *scenarios.Scenario, source *scenarios.Source) error {
	path, keys := "workload."+source.Name, param.Bind[sourceKeys](source.Keys)
	largest := param.Bytes(specmsg.MaxPayloadLen)
	if keys.Stream == "channel" {
		largest = chain.MaxDataLen
	}
	switch {
	case source.ToAll:
		return s.Errorf(path+".to_all", "an item enters a chain once, whichever collator takes it; remove to_all")
	case source.Size.High > largest:
		return s.Errorf(path+".size", "a %s payload holds at most %d bytes of data (M3, M34)", keys.Stream, largest)
	case keys.To != "" && s.GroupIndex(keys.To) == scenarios.Any:
		return s.Errorf(path+".to", "there is no group %q", keys.To)
	}
	return nil
}
