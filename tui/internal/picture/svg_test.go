package main

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/vt"
)

func TestTextKeepsItsCellsAndColourAndStaysText(t *testing.T) {
	screen := vt.NewEmulator(20, 1)
	if _, err := screen.WriteString("  \x1b[38;2;255;0;0m<a>  b"); err != nil {
		t.Fatal(err)
	}
	want := `<text x="16.8" y="13.5" textLength="50.4" fill="#ff0000">&lt;a&gt;` + "\u00a0\u00a0b</text>"
	if got := drawSVG(screen); !strings.Contains(got, want) {
		t.Errorf("want %s in\n%s", want, got)
	}
}
