package watch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/pod"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/kubeconfig"
)

// Log returns the last pod.LogLines lines of one run of a container, and at most pod.LogBytes of them. It is for a person to read.
func Log(ctx context.Context, from *kubeconfig.Context, run pod.LogRequest) (string, error) {
	// The server's limit cuts off the end, which matters most, so it is set far above what is shown.
	const mostRead = 16 << 20
	log, err := (&client{context: from}).readLog(ctx, run, url.Values{"tailLines": {strconv.Itoa(pod.LogLines)}}, mostRead, time.Minute)
	switch refusal := refusalOf(err); {
	case refusal.code == http.StatusForbidden && !refusal.page:
		return "", fmt.Errorf("you may not read logs here, which needs get on pods/log in the namespace %s: %s", run.Namespace, refusal.message)
	case refusal.message != "":
		return "", errors.New(refusal.message)
	case err != nil:
		return "", err
	}
	tail := string(log[max(0, len(log)-pod.LogBytes):])
	if len(log) == mostRead {
		tail += "\n[its last lines are longer than the limit of 16 MiB, so this is not the end]\n"
	}
	return tail, nil
}

// fetchLog reads the end of one container's log, and keeps only what kinds.NewLog does.
func (k *checker) fetchLog(ctx context.Context, check kinds.Check) ([]kinds.Object, error) {
	if err := k.fetchLimiter.Wait(ctx); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*answerTimeout)
	defer cancel()
	run := pod.LogRequest{Namespace: check.Namespace, Pod: check.Name, Container: check.Log.Container, Previous: check.Log.Previous}
	text, err := k.cluster.readLog(ctx, run, url.Values{"tailLines": {strconv.Itoa(kinds.LogTailLines)}, "timestamps": {"true"}}, kinds.LogTailBytes, answerTimeout)
	if err != nil {
		return nil, err
	}
	if len(text) == kinds.LogTailBytes {
		// The limit cuts off the end, and an earlier error must not pass for the last.
		return nil, errors.New("its last lines are longer than is read")
	}
	if log := kinds.NewLog(string(text)); log != nil {
		return []kinds.Object{log}, nil
	}
	return nil, nil
}

func (c *client) readLog(ctx context.Context, run pod.LogRequest, query url.Values, mostBytes int, timeout time.Duration) ([]byte, error) {
	query.Set("container", run.Container)
	query.Set("previous", strconv.FormatBool(run.Previous))
	query.Set("limitBytes", strconv.Itoa(mostBytes))
	r, err := c.get(ctx, request{path: "/api/v1/namespaces/" + run.Namespace + "/pods/" + run.Pod + "/log", query: query, accept: "*/*", timeout: timeout})
	if err != nil {
		return nil, err
	}
	defer r.close()
	text, err := io.ReadAll(io.LimitReader(r, int64(mostBytes)))
	if err != nil {
		return nil, fmt.Errorf("the log broke off: %w", err)
	}
	return text, nil
}
