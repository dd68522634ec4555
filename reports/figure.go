package reports

import (
	"fmt"
	"html/template"
	"image/color"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Pictures are about as wide as a phone, so that their lettering is never shrunk.
// A wider page shows two abreast.
const (
	pictureWidth  vg.Length = 400
	pictureHeight vg.Length = 240
	letterSize    vg.Length = 11
	nameWidthMax  vg.Length = 100
	// What never happened is marked in this margin, off the top of the scale.
	neverMargin vg.Length = 10
)

var (
	inkColour   = color.NRGBA{0x1c, 0x24, 0x30, 0xff}
	faintColour = color.NRGBA{0x6b, 0x74, 0x82, 0xff}
	gridColour  = color.NRGBA{0xe6, 0xe9, 0xee, 0xff}
	spanColour  = color.NRGBA{0x6b, 0x74, 0x82, 0x26}
	// Okabe and Ito's palette, whose colours stay apart for colour-blind readers.
	palette = []color.NRGBA{
		{0x00, 0x72, 0xb2, 0xff}, {0xe6, 0x9f, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff}, {0xcc, 0x79, 0xa7, 0xff},
		{0xd5, 0x5e, 0x00, 0xff}, {0x56, 0xb4, 0xe9, 0xff}, {0x55, 0x55, 0x55, 0xff},
	}
)

// drawable is a block that HTML shows as a picture, if it has anything to show.
type drawable interface {
	figure() (figure, bool)
}

// figure is a picture and the words around it. Title and legend are the page's
// rather than the picture's, so that they wrap however long they are.
type figure struct {
	Title, Note string
	Picture     template.HTML
	Legend      []legendEntry
}

type legendEntry struct {
	Sample template.HTML
	Label  string
}

func (f *figure) explain(label string, sample func(draw.Canvas)) {
	f.Legend = append(f.Legend, legendEntry{inlineSVG(26, 12, sample), label})
}

// inlineSVG returns a drawing as an element of a page. The canvas escapes text.
func inlineSVG(width, height vg.Length, paint func(draw.Canvas)) template.HTML {
	canvas := &measuringCanvas{Canvas: vgsvg.New(width, height)}
	paint(draw.New(canvas))
	var file strings.Builder
	_, _ = canvas.WriteTo(&file) // writing to memory cannot fail
	_, element, _ := strings.Cut(file.String(), "<svg ")
	// A reader may lack the font, and a wider one would run out of the picture.
	parts := strings.Split(element, "<text ")
	for i, width := range canvas.widths {
		parts[i+1] = fmt.Sprintf(`textLength="%.1f" lengthAdjust="spacingAndGlyphs" `, width) + parts[i+1]
	}
	return template.HTML("<svg " + strings.Join(parts, "<text ")) //nolint:gosec // see above
}

// measuringCanvas notes the room that was left for each piece of text.
type measuringCanvas struct {
	*vgsvg.Canvas
	widths []vg.Length
}

// FillString implements [vg.Canvas].
func (c *measuringCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.widths = append(c.widths, face.Width(text))
	c.Canvas.FillString(face, at, text)
}

func picture(p *plot.Plot, height vg.Length) template.HTML {
	p.X.Label.Text = shorten(p.X.Label.Text, pictureWidth-nameWidthMax-20)
	p.Y.Label.Text = shorten(p.Y.Label.Text, height-40)
	return inlineSVG(pictureWidth, height, func(c draw.Canvas) { p.Draw(draw.Crop(c, 2, -4, 2, -neverMargin)) })
}

// painter draws in a plot's data area, given the scales of its axes.
type painter func(c draw.Canvas, x, y func(float64) vg.Length)

// Plot implements [plot.Plotter].
func (paint painter) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	paint(c, x, y)
}

func lettering(colour color.Color, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{
		Color: colour, XAlign: x, YAlign: y, Handler: plot.DefaultTextHandler,
		Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: letterSize},
	}
}

func fillBox(c draw.Canvas, colour color.Color, left, bottom, right, top vg.Length) {
	c.FillPolygon(colour, []vg.Point{{X: left, Y: bottom}, {X: right, Y: bottom}, {X: right, Y: top}, {X: left, Y: top}})
}

func swatch(colour color.Color) func(draw.Canvas) {
	return func(c draw.Canvas) { fillBox(c, colour, c.Min.X, c.Min.Y, c.Max.X, c.Max.Y) }
}

// shorten keeps a name from crowding out the picture that it labels.
func shorten(name string, room vg.Length) string {
	style, short := lettering(inkColour, text.XLeft, text.YBottom), oneLine(name)
	letters := []rune(short)
	for keep := min(len(letters), int(room/2)); style.Width(short) > room; keep-- {
		short = string(letters[:keep]) + "…"
	}
	return short
}
