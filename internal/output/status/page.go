package status

import (
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/safe"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Style says what the output's reader can show.
type Style struct {
	// Wide adds every detail of every finding, and a table of the clusters.
	Wide bool
	// Width is where sentences wrap. At 0 they do not.
	Width int
	Color bool
	ASCII bool
}

// A tone is the parameters of an SGR sequence. The 16 basic colours follow the terminal's own theme.
type tone string

const (
	plain  tone = ""
	bold   tone = "1"
	faint  tone = "2"
	red    tone = "1;31"
	yellow tone = "33"
	blue   tone = "34"
	green  tone = "32"
)

var toASCII = strings.NewReplacer("✖", "x", "▲", "!", "•", "i", "✔", "+", "→", "->", "…", "...", "×", "x", "·", "-",
	"├", "+", "└", "`", "│", "|", "─", "-", "\ufffd", "?")

// span is text in one tone. All text reaches the output through a span, where it is made safe.
type span struct {
	text string
	tone tone
}

func (s Style) render(text span) string {
	rendered := safe.Text(text.text)
	if s.ASCII {
		rendered = toASCII.Replace(rendered)
	}
	if !s.Color || text.tone == plain || rendered == "" {
		return rendered
	}
	return "\x1b[" + string(text.tone) + "m" + rendered + "\x1b[m"
}

func severityMark(severity event.Severity) span {
	switch severity {
	case event.Critical:
		return span{"✖", red}
	case event.Warning:
		return span{"▲", yellow}
	default:
		return span{"•", blue}
	}
}

// page collects the output.
type page struct {
	Style
	strings.Builder
}

func (p *page) line(spans ...span) {
	for _, s := range spans {
		p.WriteString(p.render(s))
	}
	p.WriteByte('\n')
}

// gap leaves one empty line between two parts.
func (p *page) gap() {
	if p.Len() > 0 {
		p.line()
	}
}

// paragraph writes a sentence after a margin and a label, and wraps it under its own start.
func (p *page) paragraph(margin string, label, text span) {
	const narrowest = 30
	lines := []string{p.render(span{text: text.text})}
	labelWidth := ansi.StringWidth(label.text)
	if room := p.Width - ansi.StringWidth(margin) - labelWidth; room >= narrowest {
		lines = wrap(lines[0], room)
	}
	for _, line := range lines {
		p.line(span{margin, faint}, label, span{line, text.tone})
		label = span{text: strings.Repeat(" ", labelWidth)}
	}
}

// say writes each sentence that is not empty after a label.
func (p *page) say(margin, label string, sentences ...string) {
	for _, sentence := range sentences {
		if sentence != "" {
			p.paragraph(margin, span{label, faint}, span{text: sentence})
		}
	}
}

// remark is a sentence that stands alone.
func (p *page) remark(sentence span) {
	p.gap()
	p.paragraph("", span{}, sentence)
}

// limit is how many of count items to print. The wide form prints them all.
func (p *page) limit(count, most int) int {
	if p.Wide {
		return count
	}
	return min(count, most)
}

// more says how many items a limit has left out, if any.
func (p *page) more(margin string, count int) {
	if count > 0 {
		p.line(span{fmt.Sprintf("%sand %d more; -o wide lists them", margin, count), faint})
	}
}

// list is words.List, with no limit in the wide form.
func (p *page) list(names []string) string { return words.ListAtMost(names, p.limit(len(names), 5)) }

func (p *page) flush(w io.Writer) error {
	_, err := io.WriteString(w, p.String())
	return err
}

// wrap breaks at spaces only, so that a name with hyphens can still be copied.
func wrap(text string, width int) []string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && ansi.StringWidth(lines[last])+1+ansi.StringWidth(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// row is one line of a table. Its below function, if any, writes what belongs under it.
type row struct {
	cells []span
	below func()
}

func header(titles ...string) row {
	var r row
	for _, title := range titles {
		r.cells = append(r.cells, span{title, faint})
	}
	return r
}

// table aligns cells by their width on screen. One very long name pushes only its own row.
func (p *page) table(rows []row) {
	const widestColumn = 100
	widths := make([]int, len(rows[0].cells))
	for _, r := range rows {
		for i, cell := range r.cells {
			if width := ansi.StringWidth(p.render(cell)); width <= widestColumn {
				widths[i] = max(widths[i], width)
			}
		}
	}
	for _, r := range rows {
		if len(r.cells) > 0 {
			var line strings.Builder
			for i, cell := range r.cells {
				text := p.render(cell)
				line.WriteString(text + strings.Repeat(" ", 2+max(0, widths[i]-ansi.StringWidth(text))))
			}
			p.WriteString(strings.TrimRight(line.String(), " ") + "\n")
		}
		if r.below != nil {
			r.below()
		}
	}
}
