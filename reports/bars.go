package reports

import (
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Bars is a chart of wholes split into parts, one horizontal bar to a whole.
type Bars struct {
	Title, Note string
	// Of says what the bars stand for, such as "group".
	Of    string
	Axis  Axis
	Parts []string
	Bars  []Bar
}

// Bar has one value, finite and not below 0, for each of the parts.
type Bar struct {
	Name   string
	Values []float64
}

func (b Bars) table() Table {
	t := Table{Title: b.Title, Note: b.Note, Columns: append([]string{b.Of}, b.Parts...)}
	for _, bar := range b.Bars {
		row := []Cell{Word(bar.Name)}
		for _, v := range bar.Values {
			row = append(row, Number(v, b.Axis.Unit))
		}
		t.Add(row...)
	}
	return t
}

func (b Bars) figure() (figure, bool) {
	if len(b.Bars) == 0 {
		return figure{}, false
	}
	var names []string
	var totals []float64
	for _, bar := range slices.Backward(b.Bars) { // the first bar is on top
		total := 0.0
		for _, v := range bar.Values {
			total += v
		}
		names, totals = append(names, bar.Name), append(totals, total)
	}
	p := plot.New()
	Axis{Label: b.Axis.Label, Unit: b.Axis.Unit}.apply(&p.X, totals)
	Axis{Names: names}.apply(&p.Y, nil)
	p.Add(&plotter.Grid{Vertical: gridPen}, painter(b.paint))

	f := figure{Title: b.Title, Note: b.Note, Picture: picture(p, 56+30*vg.Length(len(b.Bars)))}
	for i, part := range b.Parts {
		f.explain(part, swatch(palette[i%len(palette)]))
	}
	return f, true
}

func (b Bars) paint(c draw.Canvas, x, y func(float64) vg.Length) {
	const halfThickness = 0.34
	for i, bar := range b.Bars {
		middle, start := float64(len(b.Bars)-1-i), 0.0
		for part, v := range bar.Values {
			if v > 0 {
				fillBox(c, palette[part%len(palette)], x(start), y(middle-halfThickness), x(start+v), y(middle+halfThickness))
				start += v
			}
		}
	}
}
