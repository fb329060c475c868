package inventory

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/crash"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/pod"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

const (
	// mostCompared is how many replicas' logs are read in one cluster.
	mostCompared = 6
	// logWait is short, because a log comes from a kubelet, and a hint is not worth a wait.
	logWait = 3 * time.Second
)

// AddLogHints compares the ends of the logs of each row's Ready pods, and hints at one that alone has an error.
// Only the recognised kind of error is told, and none of the log's text.
func (v *Inventory) AddLogHints(ctx context.Context, rows []*event.Service) {
	if v.Logs == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, logWait)
	defer cancel()
	crash.Each(rows, len(rows), func(_ int, row *event.Service) {
		if hint := v.oddReplica(ctx, row); hint != "" {
			row.Hints = append(row.Hints, hint)
		}
	})
}

func (v *Inventory) oddReplica(ctx context.Context, row *event.Service) (hint string) {
	// Without pods there is nothing to compare.
	pods, _ := v.Pods(ctx, row.Context, row.Ref())
	pods = slices.DeleteFunc(pods, func(p pod.Pod) bool { return p.Health != pod.Ready || len(p.Containers) == 0 })
	if len(pods) < 2 {
		return ""
	}
	clean := 0
	for _, p := range pods[:min(len(pods), mostCompared)] {
		text, err := v.Logs(ctx, row.Context, pod.LogRequest{Namespace: p.Namespace, Pod: p.Name, Container: p.Containers[0].Name})
		switch log := kinds.NewLog(text); {
		case err != nil:
		case log == nil || log.Cause == "":
			clean++
		case hint != "":
			return ""
		default:
			hint = fmt.Sprintf("The log of pod %s, on node %s, has an error (%s)", p.Name, p.Node, log.Brief)
		}
	}
	if hint == "" || clean == 0 {
		return ""
	}
	return hint + " that the logs of " + words.Count(clean, "other replica") + " lack."
}
