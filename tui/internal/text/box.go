package text

// Box is a border that carries its own titles, so that they cost no rows.
type Box struct {
	Title, Aside Line
	// Hints and Position sit in the bottom border.
	Hints, Position Line
	// Focused boxes differ in weight as well as colour, which survives monochrome.
	Focused bool
	// Under is set when the top border is also the bottom border of the box above. Open leaves out
	// the bottom border, for the box below to supply.
	Under, Open bool
}

// Inset is the number of cells that a box takes from its width: two borders and two margins.
const Inset = 4

// Draw frames body, whose lines start in the left margin, where a cursor goes.
func (b Box) Draw(body []Line, width int) []Line {
	style, strokes := Border, []rune("─│╭╮╰╯├┤")
	if b.Focused {
		style, strokes = Accent, []rune("━┃┏┓┗┛┢┪")
	}
	rule := func(left rune, title, aside Line, right rune) Line {
		title = margins(title.Clip(width - 6))
		aside = margins(aside.Clip(width - 7 - title.Width()))
		return Cat(style.Repeat(left, 1), style.Repeat(strokes[0], 1), title,
			style.Repeat(strokes[0], width-4-title.Width()-aside.Width()), aside,
			style.Repeat(strokes[0], 1), style.Repeat(right, 1))
	}
	corners := strokes[2:4]
	if b.Under {
		corners = strokes[6:8]
	}
	lines := append(make([]Line, 0, len(body)+2), rule(corners[0], b.Title, b.Aside, corners[1]))
	side := style.Repeat(strokes[1], 1)
	for _, line := range body {
		lines = append(lines, Cat(side, line.Fit(width-2), side))
	}
	if b.Open {
		return lines
	}
	return append(lines, rule(strokes[4], b.Hints, b.Position, strokes[5]))
}

// Indent moves lines out of a box's left margin.
func Indent(lines []Line) []Line { return Beside(nil, 1, lines) }

// Row is a line of a list, width cells wide, with its margins. The selected one carries the cursor.
func Row(line Line, width int, selected bool) Line {
	if selected {
		return Cat(Accent.Of("▌"), line.Fit(width), Space(1)).With(Band)
	}
	return Cat(Space(1), line.Clip(width))
}

func margins(l Line) Line {
	if len(l) == 0 {
		return nil
	}
	return Cat(Space(1), l, Space(1))
}
