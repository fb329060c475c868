package text

import (
	"fmt"
	"strings"
	"time"
)

// SecondsShownUntil is the age from which Duration leaves out the seconds.
const SecondsShownUntil = 10 * time.Minute

// Duration writes d in at most two units: 48s, 1m12s, 14m, 2h05m, 3d.
func Duration(d time.Duration) string {
	seconds := int64(max(d, 0) / time.Second)
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", seconds)
	case d < SecondsShownUntil:
		return fmt.Sprintf("%dm%02ds", seconds/60, seconds%60)
	case d < time.Hour:
		return fmt.Sprintf("%dm", seconds/60)
	case d < 10*time.Hour:
		return fmt.Sprintf("%dh%02dm", seconds/3600, seconds/60%60)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh", seconds/3600)
	}
	return fmt.Sprintf("%dd", seconds/86400)
}

// Latency is Duration for delays that are mostly under a second.
func Latency(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < 10*time.Second:
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return Duration(d)
}

// Clock writes a time of day in UTC, which is what logs and reports use.
func Clock(t time.Time) string { return t.UTC().Format("15:04:05Z") }

// Count writes a number with its noun, which takes a plain s in the plural.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Some lists the first few names, and counts the rest.
func Some(names []string, few int) string {
	if len(names) <= few {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s +%d", strings.Join(names[:few], ", "), len(names)-few)
}
