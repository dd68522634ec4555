package probe_test

import (
	"flag"
	"image/color"
	"os"
	"regexp"
	"strconv"
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var update = flag.Bool("update", false, "write the table and the plot of docs/network-model.md")

const (
	manualPath = "../../../docs/network-model.md"
	plotPath   = "../../../docs/network-model.svg"
)

var errorTable = regexp.MustCompile(`\| Measurements \|.*\n(\|.*\n)+`)

// checkManual holds the manual to the errors just measured.
func checkManual(t *testing.T, table string, results map[family][]comparison) {
	t.Helper()
	manual, err := os.ReadFile(manualPath)
	if err != nil {
		t.Fatal(err)
	}
	if !*update {
		if string(errorTable.Find(manual)) != table {
			t.Errorf("the manual is out of date; run go test ./sim/link/probe -update to write\n%s", table)
		}
		return
	}
	if err := os.WriteFile(manualPath, errorTable.ReplaceAllLiteral(manual, []byte(table)), 0o644); err != nil {
		t.Fatal(err)
	}
	if err := scatter(t, results).Save(16*vg.Centimeter, 13*vg.Centimeter, plotPath); err != nil {
		t.Fatal(err)
	}
}

func scatter(t *testing.T, results map[family][]comparison) *plot.Plot {
	t.Helper()
	p := plot.New()
	p.Title.Text = "Mean delivery time: the model against Linux"
	p.X.Label.Text, p.Y.Label.Text = "Measured on Linux (s)", "Model (s)"
	p.Legend.Top, p.Legend.Left, p.Legend.XOffs = true, true, 10
	const least, most = 0.008, 50
	agreement, err := plotter.NewLine(plotter.XYs{{X: least, Y: least}, {X: most, Y: most}})
	if err != nil {
		t.Fatal(err)
	}
	agreement.Color = color.Gray{Y: 150}
	p.Add(agreement)

	// Okabe and Ito's colours, with a shape each, suit colour-blind readers.
	colours := []color.RGBA{{0, 114, 178, 255}, {0, 0, 0, 255}, {0, 158, 115, 255}, {213, 94, 0, 255}, {204, 121, 167, 255}}
	shapes := []draw.GlyphDrawer{draw.RingGlyph{}, draw.SquareGlyph{}, draw.TriangleGlyph{}, draw.CrossGlyph{}, draw.PlusGlyph{}}
	for i, f := range families {
		dots := &plotter.Scatter{Color: colours[i], Shape: shapes[i], Radius: 3}
		for _, c := range results[f] {
			dots.XYs = append(dots.XYs, plotter.XY{X: c.linux.Mean, Y: c.model.Mean})
		}
		p.Add(dots)
		p.Legend.Add(f.name, dots)
	}
	p.Legend.Add("Perfect agreement", agreement)

	var ticks plot.ConstantTicks
	for _, v := range []float64{0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30} {
		ticks = append(ticks, plot.Tick{Value: v, Label: strconv.FormatFloat(v, 'f', -1, 64)})
	}
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Scale, axis.Tick.Marker = plot.LogScale{}, ticks
	}
	return p
}
