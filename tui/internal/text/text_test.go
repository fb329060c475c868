package text

import (
	"math/rand"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func randomLine(random *rand.Rand) Line {
	pieces := []string{"a", "word", " ", "日本", "e\u0301", "🙂", "\x1b[31m", "\n"}
	var line Line
	for range random.Intn(12) {
		line = Cat(line, Style(random.Intn(3)).Of(pieces[random.Intn(len(pieces))]+pieces[random.Intn(len(pieces))]))
	}
	return line
}

func TestWidthsHoldForAnyText(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	for range 3000 {
		line, width := randomLine(random), random.Intn(30)
		from := random.Intn(line.Width() + 1)
		for name, shaped := range map[string]struct {
			line  Line
			width int
		}{
			"Fit": {line.Fit(width), width}, "Right": {line.Right(width), width}, "Centre": {line.Centre(width), width},
			"Elide": {line.Elide(width), min(width, line.Width())}, "Spread": {Spread(line, line, width), width},
			"Cut": {line.Cut(from, from+width), min(width, line.Width()-from)},
		} {
			if got := ansi.StringWidth(shaped.line.String()); got != shaped.width || shaped.line.Width() != got {
				t.Fatalf("%s of %q at %d, %d is %q: %d cells, want %d", name, line, from, width, shaped.line, got, shaped.width)
			}
		}
	}
}

func TestWrappingLosesOnlyBlanks(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	for range 3000 {
		line, width := randomLine(random), 2+random.Intn(20)
		var rejoined strings.Builder
		for _, wrapped := range line.Wrap(width) {
			if rejoined.WriteString(wrapped.String()); wrapped.Width() > width {
				t.Fatalf("%q is wider than %d", wrapped, width)
			}
		}
		if got, want := strings.ReplaceAll(rejoined.String(), " ", ""), strings.ReplaceAll(line.String(), " ", ""); got != want {
			t.Fatalf("at %d got %q, want %q", width, got, want)
		}
	}
}

func TestElideKeepsBothEnds(t *testing.T) {
	if got := Plain.Of("gke_project_europe-west1_prod-7").Elide(16).String(); got != "gke_proje…prod-7" {
		t.Errorf("got %q", got)
	}
}
