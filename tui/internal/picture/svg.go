package main

import (
	"cmp"
	"fmt"
	"html"
	"image/color"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

const cellWidth, cellHeight, margin = 8.4, 18.0, 14.0

type pen struct {
	ink, paper, font string
}

func hex(c color.Color) string {
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}

func penAt(screen *vt.Emulator, x, y int) pen {
	style := screen.CellAt(x, y).Style
	p := pen{ink: hex(cmp.Or(style.Fg, screen.ForegroundColor())), paper: hex(cmp.Or(style.Bg, screen.BackgroundColor()))}
	if style.Attrs&uv.AttrReverse != 0 {
		p.ink, p.paper = p.paper, p.ink
	}
	if style.Attrs&uv.AttrFaint != 0 {
		p.ink += "90"
	}
	if style.Attrs&uv.AttrBold != 0 {
		p.font += ` font-weight="bold"`
	}
	if style.Underline != uv.UnderlineNone {
		p.font += ` text-decoration="underline"`
	}
	return p
}

// drawSVG places every run of text by its cells, so that the picture holds in any monospace font.
func drawSVG(screen *vt.Emulator) string {
	var papers, inks strings.Builder
	background := hex(screen.BackgroundColor())
	for y := range screen.Height() {
		for x := 0; x < screen.Width(); {
			p, first := penAt(screen, x, y), screen.CellAt(x, y).Content
			run, end := []string{first}, x+1
			for ; end < screen.Width() && penAt(screen, end, y) == p && joins(first, screen.CellAt(end, y).Content); end++ {
				run = append(run, screen.CellAt(end, y).Content)
			}
			left, top := float64(x)*cellWidth, float64(y)*cellHeight
			if p.paper != background {
				papers.WriteString(rect(left, top, float64(end-x)*cellWidth, cellHeight, p.paper))
			}
			inks.WriteString(drawRun(strings.Join(run, ""), left, top, end-x, p))
			x = end
		}
		inks.WriteByte('\n')
	}
	width, height := float64(screen.Width())*cellWidth+2*margin, float64(screen.Height())*cellHeight+2*margin
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%.0[1]f" height="%.0[2]f" viewBox="0 0 %.0[1]f %.0[2]f" `+
		`font-family="'DejaVu Sans Mono',Menlo,Consolas,monospace" font-size="14">`+"\n"+
		`<rect width="100%%" height="100%%" rx="8" fill="%[3]s"/><g transform="translate(%[4]v %[4]v)">`+"\n"+
		`<g shape-rendering="crispEdges">%[5]s</g>`+"\n%[6]s</g></svg>\n", width, height, background, margin, &papers, &inks)
}

// joins reports whether next may share a run with first: plain text, or more of one rule.
func joins(first, next string) bool {
	return len(first) == 1 && len(next) == 1 || first == next && (first == "─" || first == "━")
}

func rect(x, y, width, height float64, fill string) string {
	return fmt.Sprintf(`<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s"/>`, x, y, width, height, fill)
}

// strokes draws borders as paths from the middle of a cell, since a font's would leave gaps between rows.
var strokes = map[rune]string{
	'│': "m0-9v18", '╭': "m0 9v-5q0-4 4.2-4", '╮': "m0 9v-5q0-4-4.2-4", '╰': "m0-9v5q0 4 4.2 4", '╯': "m0-9v5q0 4-4.2 4",
	'├': "m0-9v18m0-9h4.2", '┤': "m0-9v18m0-9h-4.2",
	'┃': "m0-9v18", '┏': "m0 9v-9h4.2", '┓': "m0 9v-9h-4.2", '┗': "m0-9v9h4.2", '┛': "m0-9v9h-4.2", '┢': "m0 9v-9h4.2", '┪': "m0 9v-9h-4.2",
}

func drawRun(run string, x, y float64, cells int, p pen) string {
	trimmed := strings.TrimSpace(run)
	if trimmed == "" {
		return ""
	}
	first, weight := []rune(trimmed)[0], 1.0
	if strings.ContainsRune("━┃┏┓┗┛┢┪", first) {
		weight = 2
	}
	switch {
	case first == '─' || first == '━':
		return rect(x, y+(cellHeight-weight)/2, float64(cells)*cellWidth, weight, p.ink)
	case strokes[first] != "":
		return fmt.Sprintf(`<path d="M%.1f %.0f%s" fill="none" stroke="%s" stroke-width="%v"/>`, x+cellWidth/2, y+cellHeight/2, strokes[first], p.ink, weight)
	case first >= '▁' && first <= '█':
		height := float64(first-'▁'+1) * cellHeight / 8
		return rect(x, y+cellHeight-height, cellWidth, height, p.ink)
	case first == '▌':
		return rect(x, y, cellWidth/2, cellHeight, p.ink)
	}
	// SVG would fold a run of ordinary blanks into one.
	unbroken := strings.ReplaceAll(trimmed, " ", "\u00a0")
	x += float64(strings.Index(run, trimmed)) * cellWidth
	return fmt.Sprintf(`<text x="%.1f" y="%.1f" textLength="%.1f" fill="%s"%s>%s</text>`,
		x, y+13.5, float64(ansi.StringWidth(trimmed))*cellWidth, p.ink, p.font, html.EscapeString(unbroken))
}
