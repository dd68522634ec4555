package reports

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Chart is one or more series over two axes. One without points is left out.
type Chart struct {
	Title, Note string
	X, Y        Axis
	Series      []Series
	Limits      []Limit
	Marks       []Mark
}

// Series is a run of points in one colour. It is in the legend if it has a name
// and points.
type Series struct {
	Name   string
	Style  Style
	Points []Point
}

// Style is how a series is drawn.
type Style int

// The styles.
const (
	Line     Style = iota
	Steps          // each value holds until the next point
	Dots           // a scatter
	LineDots       // few measurements, joined
)

// Point is in base units. A Y of +Inf is drawn as an arrow that the legend calls
// "never", and NaN breaks the line. Low and High bound Y, unless they are equal.
type Point struct {
	X, Y, Low, High float64
}

// Limit is a level drawn across a chart.
type Limit struct {
	Label string
	Y     float64
}

// Mark is a stretch of the X axis, such as an event, or one place on it if To is
// not above From. To may be +Inf.
type Mark struct {
	Label    string
	From, To float64
}

// marksMax is how many marks are numbered and named. Any more are only drawn.
const marksMax = 8

var (
	limitPen = draw.LineStyle{Color: inkColour, Width: 1, Dashes: []vg.Length{5, 3}}
	gridPen  = draw.LineStyle{Color: gridColour, Width: 0.7}
	markPen  = draw.LineStyle{Color: faintColour, Width: 0.8}
)

func (ch Chart) figure() (figure, bool) {
	if !slices.ContainsFunc(ch.Series, func(s Series) bool { return len(s.Points) > 0 }) {
		return figure{}, false
	}
	p := plot.New()
	xs, ys := ch.extent()
	ch.X.applyAcross(&p.X, xs)
	ch.Y.apply(&p.Y, ys)
	p.Add(&plotter.Grid{Vertical: gridPen, Horizontal: gridPen}, ch.paintMarks(p.X.Min, p.X.Max), painter(ch.paintLimits))
	for i, s := range ch.Series {
		p.Add(s.paint(penFor(i)))
	}
	f := figure{Title: ch.Title, Note: ch.Note, Picture: picture(p, pictureHeight)}
	ch.explainTo(&f)
	return f, true
}

// extent lists the values that the axes must cover.
func (ch Chart) extent() (xs, ys []float64) {
	for _, s := range ch.Series {
		for _, p := range s.Points {
			xs, ys = append(xs, p.X), append(ys, p.Y)
			if p.Low < p.High {
				ys = append(ys, p.Low, p.High)
			}
		}
	}
	for _, l := range ch.Limits {
		ys = append(ys, l.Y)
	}
	return xs, ys
}

func (ch Chart) explainTo(f *figure) {
	hasNever := false
	for i, s := range ch.Series {
		if s.Name != "" && len(s.Points) > 0 {
			f.explain(s.Name, func(c draw.Canvas) { s.sample(c, penFor(i)) })
		}
		hasNever = hasNever || slices.ContainsFunc(s.Points, func(p Point) bool { return math.IsInf(p.Y, 1) })
	}
	if hasNever {
		f.explain(Format(math.Inf(1), ch.Y.Unit), func(c draw.Canvas) { c.DrawGlyph(penFor(0).never(), c.Center()) })
	}
	for _, l := range ch.Limits {
		f.explain(l.Label, func(c draw.Canvas) { strokeAcross(c, limitPen, c.Center().Y) })
	}
	for i, m := range ch.Marks[:min(len(ch.Marks), marksMax)] {
		f.explain(m.Label, func(c draw.Canvas) {
			left := c.Center().X + 5
			if m.To > m.From {
				swatch(spanColour)(c)
				left = c.Min.X
			}
			c.StrokeLine2(markPen, left, c.Min.Y, left, c.Max.Y)
			c.FillText(lettering(inkColour, text.XCenter, text.YCenter), c.Center(), ch.markNumber(i))
		})
	}
	if more := len(ch.Marks) - marksMax; more > 0 {
		f.explain(fmt.Sprintf("%d more", more), swatch(spanColour))
	}
}

// markNumber ties a mark to the legend. A lone mark needs none.
func (ch Chart) markNumber(i int) string {
	if len(ch.Marks) == 1 || i >= marksMax {
		return ""
	}
	return strconv.Itoa(i + 1)
}

func strokeAcross(c draw.Canvas, style draw.LineStyle, y vg.Length) {
	c.StrokeLine2(style, c.Min.X, y, c.Max.X, y)
}

func (ch Chart) paintLimits(c draw.Canvas, _, y func(float64) vg.Length) {
	for _, l := range ch.Limits {
		if isFinite(l.Y) {
			strokeAcross(c, limitPen, y(l.Y))
		}
	}
}

func (ch Chart) paintMarks(low, high float64) painter {
	return func(c draw.Canvas, x, _ func(float64) vg.Length) {
		for i, m := range ch.Marks {
			if m.From < low || m.From > high {
				continue
			}
			left := x(m.From)
			if m.To > m.From {
				fillBox(c, spanColour, left, c.Min.Y, x(min(m.To, high)), c.Max.Y)
			}
			c.StrokeLine2(markPen, left, c.Min.Y, left, c.Max.Y)
			// Staggered, because events often start together.
			at := vg.Point{X: min(left+2, c.Max.X-6), Y: c.Max.Y - 3 - vg.Length(i%4)*letterSize}
			c.FillText(lettering(inkColour, text.XLeft, text.YTop), at, ch.markNumber(i))
		}
	}
}

// pen tells a series from the others by more than colour, for print and for
// lines that lie on each other.
type pen struct {
	line draw.LineStyle
	dot  draw.GlyphStyle
}

func penFor(series int) pen {
	colour := palette[series%len(palette)]
	dashes := [][]vg.Length{nil, {7, 2}, {2, 2}, {7, 2, 2, 2}}
	shapes := []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.RingGlyph{}, draw.CrossGlyph{}, draw.SquareGlyph{}}
	return pen{
		draw.LineStyle{Color: colour, Width: 1.7, Dashes: dashes[series%len(dashes)]},
		draw.GlyphStyle{Color: colour, Radius: 3, Shape: shapes[series%len(shapes)]},
	}
}

func (p pen) never() draw.GlyphStyle {
	return draw.GlyphStyle{Color: p.dot.Color, Radius: 5, Shape: draw.PyramidGlyph{}}
}

func (s Series) hasDots() bool { return s.Style == Dots || s.Style == LineDots || len(s.Points) == 1 }

func (s Series) sample(c draw.Canvas, p pen) {
	if s.Style != Dots {
		strokeAcross(c, p.line, c.Center().Y)
	}
	if s.hasDots() {
		c.DrawGlyph(p.dot, c.Center())
	}
}

func (s Series) paint(p pen) painter {
	return func(c draw.Canvas, x, y func(float64) vg.Length) {
		if s.Style != Dots {
			c.StrokeLines(p.line, s.lines(x, y)...)
		}
		for _, point := range s.Points {
			switch {
			case !isFinite(point.X):
			case math.IsInf(point.Y, 1):
				c.DrawGlyphNoClip(p.never(), vg.Point{X: x(point.X), Y: c.Max.Y + neverMargin - 3})
			case isFinite(point.Y):
				if point.Low < point.High && isFinite(point.High-point.Low) {
					p.whisker(c, x(point.X), y(point.Low), y(point.High))
				}
				if s.hasDots() {
					c.DrawGlyphNoClip(p.dot, vg.Point{X: x(point.X), Y: y(point.Y)})
				}
			}
		}
	}
}

func (p pen) whisker(c draw.Canvas, x, low, high vg.Length) {
	style := draw.LineStyle{Color: p.line.Color, Width: 1}
	c.StrokeLine2(style, x, low, x, high)
	c.StrokeLine2(style, x-3, low, x+3, low)
	c.StrokeLine2(style, x-3, high, x+3, high)
}

// lines returns the unbroken stretches of the series.
func (s Series) lines(x, y func(float64) vg.Length) [][]vg.Point {
	var lines [][]vg.Point
	var line []vg.Point
	for _, p := range s.Points {
		if s.Style == Steps && len(line) > 0 && isFinite(p.X) {
			line = append(line, vg.Point{X: x(p.X), Y: line[len(line)-1].Y})
		}
		if isFinite(p.X) && isFinite(p.Y) {
			line = append(line, vg.Point{X: x(p.X), Y: y(p.Y)})
		} else if line != nil {
			lines, line = append(lines, line), nil
		}
	}
	return append(lines, line)
}
