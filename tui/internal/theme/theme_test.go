package theme

import (
	"math"
	"testing"

	"github.com/lucasb-eyer/go-colorful"

	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// visions turn linear RGB into what a dichromat sees (Machado, Oliveira and Fernandes, 2009).
var visions = map[string][3][3]float64{
	"full":         {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
	"protanopia":   {{0.152286, 1.052583, -0.204868}, {0.114503, 0.786281, 0.099216}, {-0.003882, -0.048116, 1.051998}},
	"deuteranopia": {{0.367322, 0.860646, -0.227968}, {0.280085, 0.672501, 0.047413}, {-0.011820, 0.042940, 0.968881}},
	"tritanopia":   {{1.255528, -0.076749, -0.178779}, {-0.078411, 0.930809, 0.147602}, {0.004733, 0.691367, 0.303900}},
}

var states = map[string]text.Style{"critical": text.Critical, "warning": text.Warning, "good": text.Good}

func linear(t *testing.T, hex string) (r, g, b float64) {
	t.Helper()
	c, err := colorful.Hex(hex)
	if err != nil {
		t.Fatal(err)
	}
	return c.LinearRgb()
}

func seen(t *testing.T, hex string, vision [3][3]float64) colorful.Color {
	t.Helper()
	r, g, b := linear(t, hex)
	channel := func(i int) float64 { return math.Max(0, math.Min(1, vision[i][0]*r+vision[i][1]*g+vision[i][2]*b)) }
	return colorful.LinearRgb(channel(0), channel(1), channel(2))
}

func TestStatesStayApartForTheColourBlind(t *testing.T) {
	// In CIEDE2000, 2 can just be noticed, and 10 is plain at a glance.
	const leastDistance = 10
	for _, name := range []string{Dark, Light} {
		roles := palettes[name].roles
		for eyes, vision := range visions {
			for one, a := range states {
				for other, b := range states {
					distance := 100 * seen(t, roles[a], vision).DistanceCIEDE2000(seen(t, roles[b], vision))
					if one < other && distance < leastDistance {
						t.Errorf("%s theme, %s: %s and %s are %.1f apart", name, eyes, one, other, distance)
					}
				}
			}
		}
	}
}

func TestStatesCanBeReadOnTheBackground(t *testing.T) {
	// WCAG's level AA for text.
	const leastContrast = 4.5
	luminance := func(hex string) float64 {
		r, g, b := linear(t, hex)
		return 0.2126*r + 0.7152*g + 0.0722*b + 0.05
	}
	for name, background := range map[string]string{Dark: "#1e1e1e", Light: "#ffffff"} {
		for state, role := range states {
			ink, paper := luminance(palettes[name].roles[role]), luminance(background)
			if contrast := max(ink, paper) / min(ink, paper); contrast < leastContrast {
				t.Errorf("%s theme: %s has a contrast of %.1f", name, state, contrast)
			}
		}
	}
}
