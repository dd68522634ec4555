package reports

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// HeatMap is a figure over every pair of two choices.
type HeatMap struct {
	Title, Note string
	// X and Y have Names, one for each column and row.
	X, Y Axis
	Unit param.Unit
	// Values is indexed by row, then column. It may hold +Inf and NaN.
	Values [][]float64
}

// Beyond so many columns or rows, labels would collide.
const (
	labelledColumnsMax = 6
	labelledRowsMax    = 16
)

func (h HeatMap) table() Table {
	t := Table{Title: h.Title, Note: h.Note, Columns: []string{h.Y.Label}}
	for _, name := range h.X.Names {
		t.Columns = append(t.Columns, h.X.Label+" "+name)
	}
	for i, values := range h.Values {
		row := []Cell{Word(h.Y.Names[i])}
		for _, v := range values {
			row = append(row, Number(v, h.Unit))
		}
		t.Add(row...)
	}
	return t
}

func (h HeatMap) figure() (figure, bool) {
	if len(h.Values) == 0 {
		return figure{}, false
	}
	p := plot.New()
	h.X.applyAcross(&p.X, nil)
	h.Y.apply(&p.Y, nil)
	p.Y.Tick.Marker = thinTicks(nameTicks(h.Y.Names, nameWidthMax), labelledRowsMax)
	scale := h.scale()
	p.Add(h.paint(scale))

	height := max(pictureHeight, 50+18*vg.Length(min(len(h.Values), labelledRowsMax)))
	f := figure{Title: h.Title, Note: h.Note, Picture: picture(p, height)}
	for _, v := range scale.landmarks() {
		f.explain(Format(v, h.Unit), swatch(scale.colour(v)))
	}
	return f, true
}

func (h HeatMap) paint(scale heatScale) painter {
	labelled := len(h.X.Names) <= labelledColumnsMax && len(h.Y.Names) <= labelledRowsMax
	return func(c draw.Canvas, x, y func(float64) vg.Length) {
		for row, values := range h.Values {
			for column, v := range values {
				across, up := float64(column), float64(row)
				fillBox(c, scale.colour(v), x(across-0.49), y(up-0.48), x(across+0.49), y(up+0.48))
				if labelled {
					c.FillText(lettering(inkColour, text.XCenter, text.YCenter), vg.Point{X: x(across), Y: y(up)}, Format(v, h.Unit))
				}
			}
		}
	}
}

// heatScale runs from pale to deep in one hue, which survives any colour
// blindness and a monochrome printer, and stays light enough to write on.
type heatScale struct {
	low, high float64
	hasNever  bool
}

func (h HeatMap) scale() heatScale {
	s := heatScale{low: math.Inf(1), high: math.Inf(-1)}
	for _, values := range h.Values {
		for _, v := range values {
			if isFinite(v) {
				s.low, s.high = min(s.low, v), max(s.high, v)
			}
			s.hasNever = s.hasNever || math.IsInf(v, 1)
		}
	}
	return s
}

// landmarks lists the values that the legend shows.
func (s heatScale) landmarks() []float64 {
	var values []float64
	if s.low <= s.high {
		values = append(values, s.low)
	}
	if s.low < s.high {
		values = append(values, (s.low+s.high)/2, s.high)
	}
	if s.hasNever {
		values = append(values, math.Inf(1))
	}
	return values
}

func (s heatScale) colour(v float64) color.Color {
	switch {
	case math.IsInf(v, 1):
		return palette[1]
	case !isFinite(v):
		return color.White
	}
	depth := 0.0
	if s.low < s.high {
		depth = (v - s.low) / (s.high - s.low)
	}
	mix := func(pale, deep float64) uint8 { return uint8(pale + float64(depth*(deep-pale))) }
	return color.NRGBA{mix(0xea, 0x3f), mix(0xf3, 0x97), mix(0xfa, 0xd0), 0xff}
}
