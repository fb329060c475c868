package words

import (
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"
)

const day = 24 * time.Hour

// Age is a duration as kubectl's AGE column has it: 48s, 72s, 14m, 5h3m, 157d.
func Age(d time.Duration) string { return duration.HumanDuration(max(0, d)) }

// SecondsShownUntil is the duration from which Running leaves out the seconds.
const SecondsShownUntil = 10 * time.Minute

// Running is a clock that ticks on screen, in at most two units of steady width: 48s, 1m12s, 14m, 2h05m, 3d.
func Running(d time.Duration) string {
	switch d = max(d, 0); {
	case d < SecondsShownUntil, d >= time.Hour && d < 10*time.Hour:
		return twoUnits(d)
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%dh", d/time.Hour)
	}
	return fmt.Sprintf("%dd", d/day)
}

// Latency is Running for delays that are mostly under a second.
func Latency(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < 10*time.Second:
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return Running(d)
}

// Elapsed is a measured time, rounded: 250ms, 1.5s, 14m05s, 3d04h.
func Elapsed(d time.Duration) string {
	switch {
	case d.Round(time.Millisecond) < time.Second:
		return fmt.Sprintf("%dms", d.Round(time.Millisecond).Milliseconds())
	case d < 10*time.Second:
		return d.Round(100 * time.Millisecond).String()
	}
	return twoUnits(d.Round(time.Second))
}

func twoUnits(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", d/time.Minute, d%time.Minute/time.Second)
	case d < 2*day:
		return fmt.Sprintf("%dh%02dm", d/time.Hour, d%time.Hour/time.Minute)
	}
	return fmt.Sprintf("%dd%02dh", d/day, d%day/time.Hour)
}

// Span is a fixed length of time: "25s", "3m", "1m30s".
func Span(d time.Duration) string {
	if d >= time.Second {
		d = d.Round(time.Second)
	}
	return strings.Replace(strings.Replace(d.String(), "h0m0s", "h", 1), "m0s", "m", 1)
}

// Timestamp is a time as a cluster writes it.
func Timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// Clock is a time of day in UTC, which is what logs and reports use.
func Clock(t time.Time) string { return t.UTC().Format("15:04:05Z") }

// When is Clock, after the date unless that is today's.
func When(t, now time.Time) string {
	return strings.TrimPrefix(t.UTC().Format("2006-01-02 15:04:05Z"), now.UTC().Format("2006-01-02 "))
}
