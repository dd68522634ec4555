package stats

import (
	"math"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// figure declares one metric of a result, with how it is read from a view.
type figure struct {
	param.Metric
	read reading
	// series says that it can be read from rows alone, and so for every bin.
	series bool
}

// reading returns a figure in base units, and whether it exists.
type reading func(*view) (float64, bool)

// Catalogue lists every figure that a run with the given metrics can report.
func Catalogue(m *param.Metrics) []param.Metric {
	var all []param.Metric
	for _, f := range newTable(m) {
		all = append(all, f.Metric)
	}
	return all
}

type table []figure

func (t *table) add(name string, u param.Unit, w param.Worse, meaning string, read reading) {
	*t = append(*t, figure{Name: name, Unit: u, Worse: w, Meaning: meaning, read: read})
}

func (t *table) addSeries(name string, u param.Unit, w param.Worse, meaning string, read reading) {
	t.add(name, u, w, meaning, read)
	(*t)[len(*t)-1].series = true
}

func (t *table) addColumn(name string, u param.Unit, w param.Worse, meaning string, column int) {
	t.addSeries(name, u, w, meaning, func(v *view) (float64, bool) { return float64(v.row[column]) / scale(u), true })
}

func scale(u param.Unit) float64 {
	if u == param.UnitNumber {
		return param.NumberScale
	}
	return float64(u.Scale())
}

func quotient(above, below float64) (float64, bool) { return above / below, below > 0 }

func newTable(m *param.Metrics) table {
	var t table
	l := newLayout(m)
	t.addDeliveries()
	t.addCopies()
	t.addTraffic()
	t.addNodes()
	for b, bound := range m.Bounds {
		t.addBound(bound, b, l.budget(b))
	}
	for c, counter := range m.Counters {
		t.addColumn(counter.Name, counter.Unit, counter.Worse, counter.Meaning, commonColumns+c)
	}
	for d, dist := range m.Distributions {
		t.addDistribution(dist, commonDistributions+d)
		t.addColumn(dist.Name+".count", param.UnitCount, param.Neither, "How many samples "+dist.Name+" has.", l.sample(commonDistributions+d)+sampleCount)
	}
	for _, f := range m.Formulas {
		earlier := t
		t.add(f.Name, f.Unit, f.Worse, f.Meaning, func(v *view) (float64, bool) {
			return f.Compute(func(name string) (float64, bool) { return earlier.read(v, name) })
		})
	}
	return t
}

func (t table) read(v *view, name string) (float64, bool) {
	for _, f := range t {
		if f.Name == name {
			return f.read(v)
		}
	}
	return 0, false
}

func (t *table) addDeliveries() {
	count := func(v *view) float64 { return float64(v.pairs(sampleCount)) }
	missing := func(v *view) float64 { return float64(v.pairs(sampleMissing)) }
	last := func(v *view) time.Duration { return time.Duration(v.row[colLastDelivery]) }
	t.addSeries("delivery.count", param.UnitCount, param.Lower, "First acceptances of a valid item by an honest node that wants it.",
		func(v *view) (float64, bool) { return count(v), true })
	t.addSeries("delivery.missing", param.UnitCount, param.Higher, "Wanted items that a node, up at the end, never accepted.",
		func(v *view) (float64, bool) { return missing(v), true })
	t.add("delivery.ratio", param.UnitRatio, param.Lower, "Deliveries over deliveries and missing pairs.",
		func(v *view) (float64, bool) { return quotient(count(v), count(v)+missing(v)) })
	t.add("delivery.excused", param.UnitRatio, param.Higher, "Wanted pairs neither delivered nor missing: superseded, unsubscribed, or the node ended down.",
		func(v *view) (float64, bool) {
			excused := float64(v.row[colExcused])
			return quotient(excused, count(v)+missing(v)+excused)
		})
	t.add("delivery.last", param.UnitDuration, param.Higher, "When the last delivery happened.",
		func(v *view) (float64, bool) { return float64(last(v)) / 1e9, count(v) > 0 })
	t.add("delivery.rate", param.UnitRate, param.Lower, "Deliveries a second, up to the last one.",
		func(v *view) (float64, bool) { return quotient(count(v), float64(last(v)-v.window.From)/1e9) })
	t.addDistribution(param.Metric{Name: "latency", Unit: param.UnitDuration, Worse: param.Higher,
		Meaning: "Publication to delivery, where the node was up and wanted the item throughout."}, distLatency)
	t.addDistribution(param.Metric{Name: "catchup", Unit: param.UnitDuration, Worse: param.Higher,
		Meaning: "Coming up or subscribing to delivery, for preloads and items published earlier."}, distCatchup)
}

func (t *table) addDistribution(m param.Metric, d int) {
	for _, p := range []struct {
		suffix, words string
		quantile      int64
	}{{".p50", "Median. ", 5000}, {".p90", "90th percentile. ", 9000}, {".p99", "99th percentile. ", 9900}} {
		t.add(m.Name+p.suffix, m.Unit, m.Worse, p.words+m.Meaning, func(v *view) (float64, bool) {
			s := v.samples(d)
			if rank := rankOf(s, p.quantile); rank <= s[sampleCount] {
				return float64(v.atRanks(d, rank)[0]) / scale(m.Unit), true
			}
			return math.Inf(1), s[sampleMissing] > 0
		})
	}
	t.addSeries(m.Name+".max", m.Unit, m.Worse, "Largest. "+m.Meaning, func(v *view) (float64, bool) {
		s := v.samples(d)
		if s[sampleMissing] > 0 {
			return math.Inf(1), true
		}
		return float64(s[sampleMax]) / scale(m.Unit), s[sampleCount] > 0
	})
	t.addSeries(m.Name+".mean", m.Unit, m.Worse, "Mean. "+m.Meaning, func(v *view) (float64, bool) {
		s := v.samples(d)
		sum := float64(float64(s[sampleHigh])*(1<<sampleLowBits)) + float64(s[sampleLow])
		return sum / float64(s[sampleCount]) / scale(m.Unit), s[sampleCount] > 0
	})
}

func (t *table) addCopies() {
	t.addColumn("copies.received", param.UnitCount, param.Higher, "Item bodies received.", colCopies)
	t.addColumn("copies.duplicate", param.UnitCount, param.Higher, "Bodies that were already held or pending.", colDuplicates)
	t.addColumn("copies.unwanted", param.UnitCount, param.Higher, "Bodies let through by a filter's false positives.", colUnwanted)
	t.add("copies.per_delivery", param.UnitNumber, param.Higher, "Bodies received over deliveries.",
		func(v *view) (float64, bool) {
			return quotient(float64(v.row[colCopies]), float64(v.pairs(sampleCount)))
		})
	t.addColumn("copies.bytes", param.UnitBytes, param.Higher, "The size of the bodies received.", colCopyBytes)
	t.addColumn("copies.duplicate_bytes", param.UnitBytes, param.Higher, "The size of the duplicates.", colDuplicateBytes)
	t.addColumn("copies.unwanted_bytes", param.UnitBytes, param.Higher, "The size of the unwanted bodies.", colUnwantedBytes)
}

func (t *table) addTraffic() {
	t.addColumn("traffic.messages", param.UnitCount, param.Higher, "Messages received.", colMessages)
	t.addColumn("traffic.bytes", param.UnitBytes, param.Higher, "Their encoded size, with the protocol's framing.", colBytes)
	t.addColumn("traffic.sent_messages", param.UnitCount, param.Higher, "Messages written to an open stream.", colSentMessages)
	t.addColumn("traffic.sent_bytes", param.UnitBytes, param.Higher, "Their encoded size, with the protocol's framing.", colSentBytes)
	t.addColumn("traffic.lost_messages", param.UnitCount, param.Higher, "Messages that a close or a crash kept from their receiver.", colLostMessages)
	t.addColumn("traffic.wire_bytes", param.UnitBytes, param.Higher, "Bytes sent, headers and retransmissions included.", colUpBytes)
	t.addColumn("traffic.header_bytes", param.UnitBytes, param.Higher, "Of those, TCP and IP headers.", colHeaderBytes)
	t.addColumn("traffic.retransmitted_bytes", param.UnitBytes, param.Higher, "Of those, retransmissions.", colRetransmittedBytes)
	t.addColumn("traffic.queue_drops", param.UnitCount, param.Higher, "Segments that overflowed a link's queue.", colQueueDrops)
	for _, d := range []struct {
		name              string
		bytes, peak, load int
	}{{"up", colUpBytes, colUpPeak, colUpLoad}, {"down", colDownBytes, colDownPeak, colDownLoad}} {
		name, link := "traffic."+d.name, d.name+"link"
		t.addColumn(name+"_peak", param.UnitBitRate, param.Higher, "The busiest "+link+"'s busiest second.", d.peak)
		t.add(name+"_mean", param.UnitBitRate, param.Higher, "The mean "+link+" while its node is up, from 0 until the workload or the last delivery ends, whichever is later.",
			func(v *view) (float64, bool) {
				v = v.underLoad()
				return quotient(float64(8*v.row[d.bytes]), v.nodeSeconds())
			})
		t.addColumn(name+"_load", param.UnitRatio, param.Higher, "The highest share of its rate that any "+link+" used in a second.", d.load)
	}
}

func (t *table) addNodes() {
	t.add("work.load", param.UnitRatio, param.Higher, "How busy the busiest node was with validation and message_time while it was up, over the same time as traffic.up_mean.",
		func(v *view) (float64, bool) {
			busiest, _ := v.workLoad()
			return busiest, true
		})
	t.add("work.load_mean", param.UnitRatio, param.Higher, "The same for the mean node.", func(v *view) (float64, bool) {
		_, mean := v.workLoad()
		return mean, true
	})
	t.add("nodes.count", param.UnitCount, param.Neither, "Nodes.", func(v *view) (float64, bool) { return float64(v.nodes()), true })
	t.addColumn("items.published", param.UnitCount, param.Neither, "Items published or preloaded, under the publisher's group.", colPublished)
	t.addColumn("connections.opened", param.UnitCount, param.Neither, "Streams opened, each counted at both ends.", colOpened)
	t.addColumn("connections.closed", param.UnitCount, param.Higher, "Streams closed, each counted at both ends.", colClosed)
}

func (t *table) addBound(bound param.Bound, b, column int) {
	if bound.Gauge {
		t.addColumn(bound.Name, bound.Unit, bound.Worse, bound.Meaning, column+budgetPeak)
		return
	}
	t.addColumn(bound.Name+".peak", bound.Unit, param.Higher, "The worst node's peak. "+bound.Meaning, column+budgetPeak)
	t.addColumn(bound.Name+".share", param.UnitRatio, param.Higher, "That peak over the limit.", column+budgetShare)
	t.add(bound.Name+".full_time", param.UnitDuration, param.Higher, "The longest that any node spent at the limit.",
		func(v *view) (float64, bool) {
			var longest time.Duration
			for _, full := range v.spent(b) {
				longest = max(longest, full)
			}
			return float64(longest) / 1e9, true
		})
	t.addColumn(bound.Name+".dropped", param.UnitCount, param.Higher, "All that was dropped for want of room.", column+budgetDropped)
}
