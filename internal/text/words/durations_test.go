package words

import (
	"testing"
	"time"
)

func TestDurations(t *testing.T) {
	for d, want := range map[time.Duration][4]string{
		250 * time.Millisecond:         {"0s", "0s", "250ms", "250ms"},
		1500 * time.Millisecond:        {"1s", "1s", "1.5s", "1.5s"},
		59600 * time.Millisecond:       {"59s", "59s", "59s", "1m00s"},
		72 * time.Second:               {"72s", "1m12s", "1m12s", "1m12s"},
		14*time.Minute + 5*time.Second: {"14m", "14m", "14m", "14m05s"},
		125 * time.Minute:              {"125m", "2h05m", "2h05m", "2h05m"},
		30 * time.Hour:                 {"30h", "30h", "30h", "30h00m"},
		76 * time.Hour:                 {"3d4h", "3d", "3d", "3d04h"},
	} {
		if got := [4]string{Age(d), Running(d), Latency(d), Elapsed(d)}; got != want {
			t.Errorf("%s: got %q, want %q", d, got, want)
		}
	}
}

func TestRunning(t *testing.T) {
	for d, want := range map[time.Duration]string{
		-time.Second: "0s", 48 * time.Second: "48s", 72 * time.Second: "1m12s", 14 * time.Minute: "14m",
		125 * time.Minute: "2h05m", 30 * time.Hour: "30h", 80 * time.Hour: "3d",
	} {
		if got := Running(d); got != want {
			t.Errorf("%v is %q, want %q", d, got, want)
		}
	}
}
