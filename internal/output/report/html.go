package report

import (
	_ "embed"
	"io"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/kubectl-fleet/kubectl-fleet/internal/text/safe"
)

//go:embed page.css
var pageStyle string

// WriteHTML writes one page that needs no network and runs no script. It does without html/template, whose
// calls by reflection make the linker keep every method of every type: a sixth of the program.
func (r *Report) WriteHTML(w io.Writer) error {
	r = r.foreground()
	sections := r.sections()
	return h.Doctype(h.HTML(h.Lang("en"),
		h.Head(
			h.Meta(h.Charset("utf-8")),
			h.Meta(h.Name("viewport"), h.Content("width=device-width, initial-scale=1")),
			h.Meta(g.Attr("http-equiv", "Content-Security-Policy"), h.Content("default-src 'none'; style-src 'unsafe-inline'")),
			h.TitleEl(htmlText(r.title())), h.StyleEl(g.Raw(pageStyle))),
		h.Body(
			h.Header(h.H1(htmlText(r.title())), htmlAside(r.subtitle()), r.htmlTiles(sections)),
			h.Main(htmlLines(sections, func(s section) g.Node {
				return g.Group{htmlSection(s), g.Iff(s.ID == "summary", r.htmlCharts)}
			}))))).Render(w)
}

func htmlText(text string) g.Node { return g.Text(safe.Text(text)) }

func htmlClass(class string) g.Node { return g.If(class != "", h.Class(safe.Text(class))) }

func htmlAside(text string) g.Node { return g.If(text != "", h.P(h.Class("dim"), htmlText(text))) }

// htmlLines gives each item a line of the file, for whoever searches or compares it.
func htmlLines[T any](items []T, node func(T) g.Node) g.Node {
	return g.Map(items, func(item T) g.Node { return g.Group{g.Raw("\n"), node(item)} })
}

type tile struct {
	number      int
	label, link string
	// style colours a number that is not zero.
	style string
}

func (r *Report) htmlTiles(sections []section) g.Node {
	begun, earlier := len(r.Incidents), len(r.AlreadyWrong)
	if r.single {
		begun, earlier = begun+earlier, 0
	}
	return h.Nav(g.Map([]tile{
		{begun, "Incidents", "incidents", "critical"},
		{earlier, "Already wrong", "already-wrong", "warning"},
		{len(r.impacts()), "Down or degraded", "impact", "warning"},
		{len(r.interventions(slices.Concat(r.Incidents, r.AlreadyWrong), r.Actions)), "Actions", "actions", "action"},
		{r.pressing(), "Still open", "still-open", "critical"},
		{len(r.groupedGaps()) + len(r.Damage), "Gaps", "gaps", "gap"},
	}, func(t tile) g.Node {
		if !slices.ContainsFunc(sections, func(s section) bool { return s.ID == t.link }) {
			t.link = "summary"
		}
		return h.A(h.Href("#"+t.link), h.B(g.If(t.number > 0, h.Class(t.style)), g.Text(strconv.Itoa(t.number))), g.Text(t.label))
	}))
}

func htmlSection(s section) g.Node {
	var body g.Node = g.Group{
		htmlAside(s.Intro),
		g.If(len(s.Bullets) > 0, h.Ul(g.Map(s.Bullets, func(text string) g.Node { return h.Li(htmlText(text)) }))),
		htmlLines(s.Stories, htmlStory),
		g.If(len(s.Rows) > 0, htmlTable(s)),
		htmlAside(s.More),
		htmlLines(s.Diffs, func(d diff) g.Node {
			return g.Group{htmlAside(d.Title), g.If(d.Text != "", h.Pre(g.Map(strings.Split(safe.Lines(d.Text), "\n"), htmlDiffLine)))}
		}),
	}
	if s.isEmpty() {
		body = htmlAside(s.Empty)
	} else if s.Fold != "" {
		body = h.Details(h.Summary(h.Class("dim"), htmlText(s.Fold)), body)
	}
	return h.Section(h.ID(s.ID), h.H2(htmlText(s.Title)), body)
}

func htmlTable(s section) g.Node {
	return h.Div(h.Class("scroll"), h.Table(
		h.THead(h.Tr(g.Map(s.Columns, func(title string) g.Node { return h.Th(htmlText(title)) }))),
		h.TBody(htmlLines(s.Rows, func(row []cell) g.Node {
			return h.Tr(g.Map(row, func(c cell) g.Node { return h.Td(htmlClass(c.Style), htmlText(c.Text)) }))
		}))))
}

func htmlStory(s story) g.Node {
	return h.Article(
		h.H3(h.Span(htmlClass("badge "+s.Badge), htmlText(s.Badge)), g.Text(" "), htmlText(s.Title)),
		htmlAside(s.Lead),
		h.Dl(htmlLines(s.Facts, func(f fact) g.Node {
			return g.Group{h.Dt(htmlText(f.Label)), h.Dd(
				g.Map(f.Lines, func(line string) g.Node { return h.P(htmlText(line)) }),
				g.If(len(f.Chain) > 0, h.Div(h.Class("chain"), htmlChain(f.Chain))))}
		})))
}

func htmlChain(branches []branch) g.Node {
	return h.Ul(htmlLines(branches, func(b branch) g.Node {
		return h.Li(h.Span(htmlClass("sign "+string(b.Severity)), h.Title(safe.Text(string(b.Severity)))), htmlText(b.Text), g.Text(" "),
			h.Span(h.Class("dim when"), htmlText(b.When)), g.If(len(b.Effects) > 0, htmlChain(b.Effects)))
	}))
}

func htmlDiffLine(line string) g.Node {
	style := ""
	if strings.HasPrefix(line, "+") {
		style = "added"
	} else if strings.HasPrefix(line, "-") {
		style = "removed"
	}
	return h.Span(htmlClass(style), g.Text(line+"\n"))
}
