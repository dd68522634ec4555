package param

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestQuantitiesReadAsPeopleTypeThem(t *testing.T) {
	for u, cases := range map[Unit]map[string]string{
		UnitCount:    {"10_000": "10000", "1e4": "10000", "010": "10", "1.5k": "1500", "Unlimited": "unlimited", "-3": "-3"},
		UnitDuration: {"1m30s": "90s", "1m 30s": "90s", "50µs": "50us", "0": "0s", "0.1s": "100ms", "1 day": "24h", "5 MIN": "5m", "never": "never", "-1.5s": "-1.5s", "141.01364015418432ms": "141.01364ms"},
		UnitBytes:    {"1 MiB": "1MiB", "1024B": "1KiB", "1kb": "1kB", "656": "656B", "1.5KiB": "1536B", "2 bytes": "2B"},
		UnitBitRate:  {"100 Mbps": "100Mbit/s", "100mbps": "100Mbit/s", "12.5MB/s": "100Mbit/s", "100Mb/s": "100Mbit/s", "1 Kibit": "1.024kbit/s", "1GBIT/S": "1Gbit/s"},
		UnitRatio:    {"0.1%": "0.1%", "99.9\u00a0%": "99.9%", "0": "0%"},
		UnitRate:     {"200/s": "200/s", "1/10s": "0.1/s", "6 / min": "0.1/s", "1e4/s": "10000/s", "2Hz": "2/s"},
		UnitNumber:   {"0.1": "0.1", "1e21": "1e21", "-2": "-2"},
		UnitSwitch:   {"Yes": "true", "FALSE": "false"},
	} {
		for text, want := range cases {
			if v, err := Parse(u, text); err != nil || v.String() != want {
				t.Errorf("%s %q = %s, %v; want %s", u, text, v, err, want)
			}
		}
	}
}

func TestDoubtfulQuantitiesAreRefusedNamingTheReadings(t *testing.T) {
	for u, cases := range map[Unit]map[string]string{
		UnitCount:    {"1.9": "whole", "1,000": "1.000 if the comma marks decimals, or 1_000", "1e30": "too large", "0x10": "cannot read", "": "no value"},
		UnitDuration: {"50": "50ms or 50s", "1m30": "cannot read", "0.1ns": "too small", "300000d": "too large"},
		UnitBytes:    {"1M": "1MB for powers of 1000 or 1MiB", "1.5B": "whole", "1Mbit": "cannot read"},
		UnitBitRate:  {"100": "100Mbit/s or 100MB/s", "100mb/s": "100Mbit/s for bits or 100MB/s", "100MBPS": "ambiguous", "100MB": "ambiguous"},
		UnitRatio:    {"0.01": "1% if it is a fraction of 1, or 0.01%", "5": "5%"},
		UnitRate:     {"200": "200/s", "1/0s": "cannot read"},
	} {
		for text, want := range cases {
			if _, err := Parse(u, text); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s %q: got %v, want %q", u, text, err, want)
			}
		}
	}
}

type Limits struct {
	Least Bytes `param:"least" default:"1KiB"`
	Most  Bytes `param:"most" default:"unlimited" range:"1B..unlimited"`
}

type config struct {
	Limits
	Period time.Duration `param:"period" default:"1s" range:"1ms..1h"`
	Logic  string        `param:"logic" default:"v2" choices:"v1,v2"`
}

func (c config) Validate() error {
	if c.Least > c.Most {
		return Conflict("least is above most", "least", "most")
	}
	return nil
}

func TestBindFillsInDefaultsAndIgnoresStrangers(t *testing.T) {
	got := Bind[config](Values{"period": Duration(time.Minute), "other": Duration(1)})
	if want := (config{Limits{1024, Unlimited}, time.Minute, "v2"}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestConstantsKeepToTheirRanges(t *testing.T) {
	set := Declare[config]()
	for setting, allowed := range map[string]bool{
		"period=1h": true, "period=never": false, "period=0s": false, "logic=V1": true, "logic=v3": false,
		"most=unlimited": true, "least=unlimited": false, "least=-1B": false,
	} {
		name, text, _ := strings.Cut(setting, "=")
		c, _ := set.Find(name)
		if _, err := c.Parse(text); (err == nil) != allowed {
			t.Errorf("%s: got %v", setting, err)
		}
	}
}

func TestJoinedSetsKeepTheirChecks(t *testing.T) {
	set := Join(nil, Declare[config](), NewSet(NewConstant("extra", UnitCount, "1", "", "")))
	err := set.Validate(set.Defaults().With(Values{"most": {Unit: UnitBytes, Int: 1}}))
	if conflict, ok := errors.AsType[*ConflictError](err); !ok || conflict.Names[0] != "least" {
		t.Errorf("got %v, want a conflict", err)
	}
}

func FuzzCanonicalTextReadsBack(f *testing.F) {
	for _, seed := range []string{"1m30s", "12.5MB/s", "1e4", "0.1%", "1/3s", "-1.5KiB", "never", "1e-400"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, u := range []Unit{UnitCount, UnitDuration, UnitBytes, UnitBitRate, UnitRatio, UnitRate, UnitNumber, UnitSwitch} {
			v, err := Parse(u, text)
			if err != nil {
				continue
			}
			if again, err := Parse(u, v.String()); err != nil || again != v {
				t.Errorf("%s %q prints as %s, which reads as %s, %v", u, text, v, again, err)
			}
		}
	})
}

func TestACountPerSecondMayBeWrittenAsARate(t *testing.T) {
	for name, ok := range map[string]bool{"items_per_second": true, "items": false} {
		v, err := NewConstant(name, UnitCount, "1", "0..1000", "Items.").Parse("100/s")
		if (err == nil && v.Int == 100) != ok {
			t.Errorf("%s: got %v, %v", name, v, err)
		}
	}
}
