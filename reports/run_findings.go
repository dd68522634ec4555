package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/sim"
)

func (r runReport) findings() []string {
	latencyLead := "From publication"
	if r.all.has("catchup.p50") {
		latencyLead += " to nodes already up"
	}
	return slices.DeleteFunc([]string{
		r.expectationFinding(),
		r.deliveryFinding(),
		r.delayFinding("latency", latencyLead),
		r.delayFinding("catchup", "Of what nodes had to catch up on"),
		r.copiesFinding(),
		r.budgetFinding(),
		r.loadFinding(),
		r.recoveryFinding(),
	}, func(finding string) bool { return finding == "" })
}

func (r runReport) expectationFinding() string {
	failed := slices.DeleteFunc(slices.Clone(r.Checks), func(c sim.Check) bool { return c.Passed })
	switch {
	case len(r.Checks) == 0:
		return ""
	case len(failed) == 0 && len(r.Checks) == 1:
		return "The expectation held."
	case len(failed) == 0 && len(r.Checks) == 2:
		return "Both expectations held."
	case len(failed) == 0:
		return fmt.Sprintf("All %d expectations held.", len(r.Checks))
	}
	more := ""
	if len(failed) > 1 {
		more = fmt.Sprintf(", and %d more", len(failed)-1)
	}
	return fmt.Sprintf("%d of %s FAILED: %s (measured: %s)%s.",
		len(failed), Count(len(r.Checks), "expectation"), failed[0].Expect, r.measured(failed[0]).Text, more)
}

func (r runReport) deliveryFinding() string {
	items := Count(int(r.all.get("items.published")), "item")
	var finding string
	switch {
	case !r.all.has("delivery.ratio"):
		finding = fmt.Sprintf("No delivery was made, and none is missing (%s published).", items)
	case r.all.get("delivery.missing") == 0:
		finding = fmt.Sprintf("Nothing is missing: %s made %s.", items, deliveries(r.all.get("delivery.count")))
	default:
		finding = fmt.Sprintf("%s made %s, %s of those due, with %s missing%s.", items, deliveries(r.all.get("delivery.count")),
			r.text("delivery.ratio"), r.text("delivery.missing"), r.worstGroup("delivery.missing", ", most in group "))
	}
	if r.all.get("delivery.excused") > 0 {
		finding += fmt.Sprintf(" %s of what was wanted is excused: the item was superseded, or the node ended down.", r.text("delivery.excused"))
	}
	return finding
}

func deliveries(n float64) string {
	if n == 1 {
		return "1 delivery"
	}
	return Format(n, param.UnitCount) + " deliveries"
}

// worstGroup names the group with the most of a metric, if there is a choice.
func (r runReport) worstGroup(metric, lead string) string {
	if len(r.groups) < 2 {
		return ""
	}
	return lead + slices.MaxFunc(r.groups, func(a, b group) int { return cmp.Compare(a.get(metric), b.get(metric)) }).name
}

func (r runReport) delayFinding(distribution, lead string) string {
	p50, p99, longest := distribution+".p50", distribution+".p99", distribution+".max"
	switch never := func(metric string) bool { return r.Metrics[metric].IsNever() }; {
	case !r.all.has(p50):
		return ""
	case never(p50):
		return lead + ", more than half never arrived."
	case never(p99):
		return fmt.Sprintf("%s, half arrived within %s, but more than 1%% never did.", lead, r.text(p50))
	case never(longest):
		return fmt.Sprintf("%s, half arrived within %s and 99%% within %s, but some never did.", lead, r.text(p50), r.text(p99))
	default:
		return fmt.Sprintf("%s, half arrived within %s, 99%% within %s and all within %s.", lead, r.text(p50), r.text(p99), r.text(longest))
	}
}

func (r runReport) copiesFinding() string {
	if !r.all.has("copies.per_delivery") || r.all.get("copies.received") == 0 {
		return ""
	}
	finding := fmt.Sprintf("Copies received per delivery: %s, of which %s were duplicates",
		r.text("copies.per_delivery"), shareOfCopies(r.all, "copies.duplicate").Text)
	if r.all.get("copies.unwanted") > 0 {
		finding += fmt.Sprintf(" and %s unwanted", shareOfCopies(r.all, "copies.unwanted").Text)
	}
	return finding + "."
}

func (r runReport) budgetFinding() string {
	budgets := r.usedBudgets()
	if len(budgets) == 0 || r.all.get(budgets[0].Name+".share") == 0 {
		return ""
	}
	var strained []string
	for _, b := range budgets {
		switch dropped, full := b.Name+".dropped", b.Name+".full_time"; {
		case r.all.get(dropped) > 0:
			strained = append(strained, fmt.Sprintf("%s dropped %s", budgetName(b), r.text(dropped)))
		case r.all.get(b.Name+".share") < 1:
		case r.all.get(full) > 0:
			strained = append(strained, fmt.Sprintf("%s was full for %s", budgetName(b), r.text(full)))
		default:
			strained = append(strained, budgetName(b)+" was full for an instant")
		}
	}
	if len(strained) > 0 {
		return fmt.Sprintf("%s ran out: %s.", Count(len(strained), "budget"), strings.Join(strained, "; "))
	}
	share := budgets[0].Name + ".share"
	return fmt.Sprintf("No budget ran out. The closest was %s, at %s of its limit%s.",
		budgetName(budgets[0]), r.text(share), r.worstGroup(share, " in group "))
}

func (r runReport) loadFinding() string {
	if r.all.get("traffic.up_load") == 0 {
		return ""
	}
	finding := fmt.Sprintf("Peak use was %s of an uplink and %s of a downlink", r.text("traffic.up_load"), r.text("traffic.down_load"))
	if r.all.get("work.load") > 0 {
		finding += fmt.Sprintf("; validation took up to %s of a node's time", r.text("work.load"))
	}
	return finding + "."
}

func (r runReport) recoveryFinding() string {
	ended := slices.DeleteFunc(slices.Clone(r.Events), func(e sim.Recovery) bool { return e.Until.IsNever() })
	if len(ended) == 0 {
		return ""
	}
	worst := slices.MaxFunc(ended, func(a, b sim.Recovery) int { return cmp.Compare(a.Time, b.Time) })
	if worst.Time.IsNever() {
		return fmt.Sprintf("Some of what was published before %q ended never arrived.", worst.Event)
	}
	return fmt.Sprintf("The longest recovery took %s, after %q.", Format(float64(worst.Time), param.UnitDuration), worst.Event)
}
