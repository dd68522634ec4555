package engine

import (
	"testing"
	"time"
)

func TestWarmingIsKeptOnlyWhileItPays(t *testing.T) {
	var tr trial
	for _, pays := range []bool{true, false, true} {
		quick := 0
		for i := range 2000 {
			cost := 130 * time.Nanosecond
			if tr.warming() == pays {
				cost = 100 * time.Nanosecond
				quick++
			}
			if i%50 == 0 {
				cost *= 100 // a collection, or a tick
			}
			events := 100 + i%7*100
			tr.record(cost*time.Duration(events), events)
		}
		if quick < 1800 {
			t.Errorf("where warming pays is %v, only %d of 2000 readings went the quick way", pays, quick)
		}
	}
}
