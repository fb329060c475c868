package tui

import (
	"context"
	"fmt"
	"math/rand"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/forecast"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/pod"
)

// Whatever is pressed while findings come and go, the frame fits, and the headlines are the board's incidents.
func TestAnyKeysKeepTheFrameWholeAndTheHeadlinesTrue(t *testing.T) {
	presses := strings.Fields("i i i j j k G g tab enter enter esc esc esc 1 2 3 4 z s / S C w l f n P d R p e a u c : m Y")
	sizes := [][2]int{{leastWidth, leastHeight}, {60, 19}, {80, 24}, {120, 35}, {140, 16}, {200, 50}}
	for seed := range int64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			story(t, func(s *stage) {
				random := rand.New(rand.NewSource(seed))
				findings := append(zoneLoss(), rolledOut("us-1"), rolledOut("us-2"), lateService("us-2", "web/front"), wrongZone("us-2"))
				slices.SortFunc(findings, func(a, b *event.Finding) int { return strings.Compare(a.ID, b.ID) })
				s.start(Options{Planner: &fakePlanner{}, Inventory: &fakeInventory{},
					Logs: func(context.Context, string, pod.LogRequest) (string, error) {
						return strings.Repeat("a line\n", 60), nil
					},
					Describe: func(context.Context, string, event.Ref) (string, error) { return "kind: Pod", nil },
					WhatIf:   func(context.Context, forecast.Question) (forecast.Answer, error) { return forecast.Answer{}, nil },
					Changes: func(context.Context, time.Time) event.Changelog {
						return event.Changelog{Changes: slices.Repeat(badRollout("us-1").Changes, 30), Unread: []string{"some"}}
					},
				}, append(messyFleet(), healthy("us-1", "us-2")...)...)
				for range 500 {
					switch f, roll := findings[random.Intn(len(findings))], random.Intn(20); {
					case roll == 0:
						size := sizes[random.Intn(len(sizes))]
						s.resize(size[0], size[1])
					case roll < 3:
						s.happen(opened(f))
					case roll < 5:
						s.happen(resolved(f))
					default:
						s.press(presses[random.Intn(len(presses))])
					}
					s.fits()
					s.headlinesAreTheIncidents()
				}
			})
		})
	}
}

func (s *stage) headlinesAreTheIncidents() {
	s.Helper()
	m := s.model
	m.feed.mu.Lock()
	defer m.feed.mu.Unlock()
	if m.panicked != nil {
		s.Fatalf("%s\n%s", m.panicked.cause, m.panicked.stack)
	}
	var have, want []string
	for _, headline := range m.listing.Headlines {
		have = append(have, headline.ID)
	}
	for _, incident := range m.scene.Triage.Incidents(m.scene.Board) {
		if incident.Tier == board.Recent && incident.Severity != event.Info {
			want = append(want, incident.ID)
		}
	}
	if !slices.Equal(have, want) {
		s.Fatalf("the headlines are of %v, and the incidents %v:\n%s", have, want, s.screen())
	}
}
