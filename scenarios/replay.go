package scenarios

import (
	"cmp"
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// parseReplay reads a table of times and sizes. Bare numbers are seconds and
// bytes, unless the header gives another unit.
func parseReplay(text string, file position) (*dataset, error) {
	at := &column{Constant: param.NewConstant("time", param.UnitDuration, "", anyTime, ""), titles: []string{"time", "at", "t", "timestamp", "offset", "seconds"}}
	size := &column{Constant: param.NewConstant("size", param.UnitBytes, "", anySize, ""), titles: []string{"size", "bytes", "length"}}
	t := openTable(text, file)
	header, warnings := t.findColumns(at, size)
	at.suffix = cmp.Or(at.suffix, "s")
	set := &dataset{warnings: warnings}
	for r := range t.rowsAfter(header.line) {
		when, errTime := t.quantity(r, at)
		bytes, errSize := t.quantity(r, size)
		if err := cmp.Or(t.checkWidth(r, header), errTime, errSize); err != nil {
			if header.line == 0 && len(set.publications) == 0 {
				return nil, t.errorf(r, "expected a header with the columns time and size, or a row such as 1.5,512")
			}
			return nil, err
		}
		set.publications = append(set.publications, Publication{time.Duration(when), param.Bytes(bytes)})
	}
	if len(set.publications) == 0 {
		return nil, file.errorf("has no rows; a replay is a table with the columns time and size")
	}
	slices.SortStableFunc(set.publications, func(a, b Publication) int { return cmp.Compare(a.At, b.At) })
	return set, nil
}
