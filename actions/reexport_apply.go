package actions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
)

const (
	// reportEvery is how often a long wait says that it is still waiting.
	reportEvery = 10 * time.Second
	// gatewayTimeout is how long a gateway may answer in the server's place. A login page does not pass by itself.
	gatewayTimeout = 10 * time.Second
)

func creation(at endpoint, key kinds.Key, manifest []byte) *write {
	o := &object{at: at, body: manifest}
	o.Namespace, o.Name = key.Namespace, key.Name
	return &write{Step: plan.Step{Description: fmt.Sprintf("Create %s %s again", at, key), Diff: diff("", shown(manifest))}, verb: verbCreate, object: o}
}

func (a *reExport) replace(ctx context.Context, progress func(string)) (string, error) {
	progress("Deleting export " + a.export.key().String())
	if err := a.writes[0].whileUnchanged(ctx, a.client); err != nil {
		return "", err
	}
	message, err := a.createOnceGone(ctx, a.writes[1], progress)
	if err != nil {
		return "", partialError{err}
	}
	return message + a.unverifiable(), nil
}

// createOnceGone waits out any finalizer, and then creates the export. Meanwhile the Service is not
// exported, so it gives up only when it is told to, or when the create is turned away.
func (c *change) createOnceGone(ctx context.Context, create *write, progress func(string)) (message string, err error) {
	r := &recreation{change: c, create: create}
	began, reported := time.Now(), time.Time{}
	attempt := func() bool {
		var waitingFor string
		// An interrupt is no reason to leave an export deleted that can be created now.
		if message, waitingFor, err = r.try(context.WithoutCancel(ctx)); waitingFor != "" && time.Since(reported) >= reportEvery {
			reported = time.Now()
			progress(fmt.Sprintf("Waiting for %s (%s so far)", waitingFor, time.Since(began).Round(time.Second)))
		}
		return waitingFor == ""
	}
	if !poll(ctx, attempt) && !attempt() {
		return "", errors.New("stopped before the export was seen to be back; its delete will still complete, and may leave the Service unexported")
	}
	return message, err
}

// recreation is the attempts to create one export. Only a read that finds it ends them well.
type recreation struct {
	*change
	create *write
	// answer is the server's to the last create, if sent is set.
	sent   bool
	answer error
	// intercepted is when a gateway's answers began.
	intercepted time.Time
}

func (r *recreation) try(ctx context.Context) (message, waitingFor string, err error) {
	present, err := r.client.object(ctx, r.create.at, r.create.key())
	if apierrors.IsNotFound(err) {
		r.sent, r.answer = true, r.create.do(ctx, r.client, "")
		if present, err = r.client.object(ctx, r.create.at, r.create.key()); apierrors.IsNotFound(err) {
			err = cmp.Or(r.answer, errNotKept)
		}
	}
	if gateway, ok := errors.AsType[gatewayError](err); errors.Is(err, errNotKept) || ok && !passes(gateway.code) {
		if r.intercepted = cmp.Or(r.intercepted, time.Now()); time.Since(r.intercepted) >= gatewayTimeout {
			return "", "", fmt.Errorf("the export was deleted, and is not seen to be back: %w", err)
		}
	} else {
		r.intercepted = time.Time{}
	}
	switch {
	case refusedByServer(err) && !apierrors.IsAlreadyExists(err) && !apierrors.IsTooManyRequests(err) && !apierrors.IsUnauthorized(err):
		return "", "", fmt.Errorf("the export was deleted, and could not be created again: %w", err)
	case err != nil:
		return "", "the server to take the export: " + err.Error(), nil //nolint:nilerr // It is waited out.
	case present.DeletionTimestamp != nil:
		return "", "finalizer " + strings.Join(present.Finalizers, ", ") + " to release the export", nil
	case string(present.UID) == r.entry.Object.UID:
		return "", "the export to go", nil
	case !r.sent:
		return fmt.Sprintf("Export %s is back: another owner created it again first.", r.create.key()), "", nil
	case apierrors.IsAlreadyExists(r.answer):
		return fmt.Sprintf("Export %s is back: another owner created it again first, or a proxy repeated the request.", r.create.key()), "", nil
	}
	return fmt.Sprintf("Created export %s again.", r.create.key()), "", nil
}

var errNotKept = errors.New("the create was accepted, but there is no such export")

// passes reports whether a gateway gives this code while its server is busy or restarting.
func passes(code int) bool {
	return code >= http.StatusInternalServerError || code == http.StatusTooManyRequests || code == http.StatusRequestTimeout
}
