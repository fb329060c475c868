package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/await"
	"github.com/kubectl-fleet/kubectl-fleet/internal/fleet"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/forecast"
	"github.com/kubectl-fleet/kubectl-fleet/internal/output/service"
	"github.com/kubectl-fleet/kubectl-fleet/internal/output/status"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Changes lists what has changed within a time.
func (q *Query) Changes(ctx context.Context, within time.Duration) (*status.Changes, error) {
	q.listsOnly = true
	look, err := q.Look(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := q.historyDeadline(ctx)
	defer cancel()
	return &status.Changes{Status: look.Status, Within: within, Changelog: look.inventory.Changes(ctx, look.Now.Add(-within))}, nil
}

// historyDeadline bounds the reads that follow a look.
func (q *Query) historyDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	if q.Timeout > 0 {
		return context.WithDeadline(ctx, q.Started.Add(q.Timeout))
	}
	return context.WithTimeout(ctx, 30*time.Second)
}

// WhatIf foretells a loss. It asks while the clusters are connected, since budgets are read on demand.
func (q *Query) WhatIf(ctx context.Context, question forecast.Question) (_ *status.WhatIf, err error) {
	var answer forecast.Answer
	q.whileConnected = func(session *fleet.Session) { answer, err = session.WhatIf(ctx, question) }
	look, lookErr := q.Look(ctx)
	if lookErr == nil && look.Origin == status.FromFiles {
		answer, err = look.inventory.WhatIf(ctx, question, nil)
	}
	if err = cmp.Or(lookErr, err); err == nil && len(answer.Missing) > 0 {
		hint := suggest(answer.Missing[0], answer.Known)
		if hint == "" && len(answer.Known) > 0 {
			hint = "; there " + words.Agree(len(answer.Known), "is ", "are ") + words.List(answer.Known)
		}
		err = q.notFound(look, fmt.Sprintf("no %s is named %q%s", question.Kind, answer.Missing[0], hint),
			func(c *event.Cluster) bool { return slices.Contains(answer.Unseen[c.Context], "nodes") })
	}
	return &status.WhatIf{Status: look.Status, Question: question, Answer: answer}, err
}

func suggest(wanted string, names []string) string {
	if nearest, similar := words.Nearest(wanted, names); similar {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}

// notFound is an error, unless the thing may be in a cluster that is not seen or hides it. The output then names that cluster.
func (q *Query) notFound(look Look, missing string, hides func(*event.Cluster) bool) error {
	if !slices.ContainsFunc(look.Board.Clusters(), func(c *event.Cluster) bool { return !c.State.Seen() || hides(c) }) {
		return errors.New(missing)
	}
	q.Tell("In what could be seen, " + missing)
	return nil
}

// mostWithHistory limits reads, since a short word can match a whole fleet.
const mostWithHistory = 10

// Service compares, across the fleet, each Service that NAME matches, or the one that NAMESPACE/NAME is.
func (q *Query) Service(ctx context.Context, wanted string) (*status.Services, error) {
	readAll := q.Selection.Namespace == ""
	sought, err := q.takeNamespace(wanted)
	if err != nil {
		return nil, err
	}
	look, err := q.lookAlongPath(ctx, readAll)
	if err != nil {
		return nil, err
	}
	look.Namespace = sought.Namespace
	compared, err := q.compare(ctx, look, sought, wanted != sought.Name)
	return &status.Services{Status: look.Status, Compared: compared}, err
}

// lookAlongPath reads every namespace if it may, since a path leaves the Service's own. Someone whose rights end at
// that namespace gets a look at it alone, so that the rest counts as no gap.
func (q *Query) lookAlongPath(ctx context.Context, readAll bool) (Look, error) {
	if !readAll || q.Selection.Namespace == "" {
		return q.Look(ctx)
	}
	wide := *q
	if wide.Selection.Namespace = ""; len(q.Files) > 0 {
		return wide.Look(ctx)
	}
	// The kubeconfig is loaded once, since it may be a pipe.
	f, err := q.Clusters(q.Selection)
	if err != nil {
		return Look{}, err
	}
	if look, err := wide.LookAt(ctx, f.InAllNamespaces()); err != nil || !slices.ContainsFunc(look.Board.Clusters(), refusesServices) {
		return look, err
	}
	return q.LookAt(ctx, f)
}

func refusesServices(c *event.Cluster) bool {
	return c.Cause == event.CauseForbidden || slices.ContainsFunc(c.Gaps, func(g event.Gap) bool { return g.Resource == "services" && g.Reason == event.CauseForbidden })
}

// takeNamespace reads [NAMESPACE/]NAME, and makes its NAMESPACE the one to read.
func (q *Query) takeNamespace(wanted string) (sought board.ServiceName, _ error) {
	flagged := q.Selection.Namespace
	namespace, name, named := strings.Cut(wanted, "/")
	if !named {
		namespace, name = flagged, wanted
	}
	switch {
	case name == "" || named && namespace == "" || strings.Contains(name, "/"):
		return sought, fmt.Errorf("%q is not NAME or NAMESPACE/NAME", wanted)
	case flagged != "" && flagged != namespace:
		return sought, fmt.Errorf("%q and -n %s name different namespaces; use one of them", wanted, flagged)
	}
	q.Selection.Namespace = namespace
	return board.ServiceName{Namespace: namespace, Name: name}, nil
}

func (q *Query) compare(ctx context.Context, look Look, sought board.ServiceName, exactly bool) (compared []service.Comparison, _ error) {
	all, err := look.inventory.ServiceNames(ctx)
	if err != nil {
		return nil, err
	}
	triage := board.Triage{Now: look.Now, Muted: q.Selection.Config.Muted, Chronic: q.Selection.Config.Chronic}
	all = slices.DeleteFunc(all, func(name board.ServiceName) bool { return sought.Namespace != "" && name.Namespace != sought.Namespace })
	found, missing := service.Find(sought.Name, all), fmt.Sprintf("no Service matches %q", sought.Name)
	if exactly && len(found) > 0 && found[0] != sought {
		missing, found = fmt.Sprintf("there is no Service %s; the nearest is %s", sought.Path(), found[0].Path()), nil
	}
	if len(found) == 0 {
		var names []string
		for _, name := range all {
			names = append(names, name.Name)
		}
		hidden := look.Origin != status.FromFiles && len(service.Compare(look.Board, triage, board.ServiceName{Namespace: sought.Namespace}, nil).Unseen) > 0
		return nil, q.notFound(look, missing+suggest(sought.Name, names), func(*event.Cluster) bool { return hidden })
	}
	if found[0].Name != sought.Name {
		q.Tell(fmt.Sprintf("No Service is named %q, so these are the nearest.", sought.Name))
	}
	ctx, cancel := q.historyDeadline(ctx)
	defer cancel()
	for i, name := range found {
		rows, err := look.inventory.Service(ctx, name)
		if err != nil {
			return nil, err
		}
		if i < mostWithHistory {
			look.inventory.AddChanges(ctx, look.Now, rows)
		}
		if len(found) == 1 {
			look.inventory.AddLogHints(ctx, rows)
		}
		compared = append(compared, service.Compare(look.Board, triage, name, rows))
	}
	return compared, nil
}

// Wait follows [NAMESPACE/]NAME until it is rolled out everywhere, prints its progress, and returns the exit code.
func (q *Query) Wait(ctx context.Context, wanted, image string, timeout time.Duration) (int, error) {
	sought, err := q.takeNamespace(wanted)
	if err != nil {
		return 0, err
	}
	f, err := q.Clusters(q.Selection)
	if err != nil {
		return 0, err
	}
	session, settings := q.start(ctx, f), q.Selection.Config
	defer session.Stop()
	waiter := await.New(await.Goal{Key: kinds.Key(sought), Image: image, Contexts: f.Names(), Muted: settings.Muted}, session.Inventory)
	limited, cancel := context.WithDeadline(ctx, q.Started.Add(timeout))
	defer cancel()
	// The exit code is the answer, whether or not anybody reads the progress.
	tell := func(p await.Progress) { _ = q.Say(settings.Name(p.Context) + ": " + p.Text) }
	last, reached, err := waiter.Wait(limited, session.Events(ctx, func(...event.Event) {}), tell)
	switch {
	case err != nil:
		return 0, err
	case reached:
		_ = q.Say(wanted + " is ready.")
		return status.ExitClear, nil
	case ctx.Err() != nil:
		return 0, errors.New("interrupted")
	}
	_ = q.Say(fmt.Sprintf("%s is not ready after %s.", wanted, words.Span(timeout)))
	for _, p := range last {
		if p.State != await.Done {
			tell(p)
		}
	}
	if len(last) == 0 || await.Any(last, await.Unseen) {
		return status.ExitUnseen, nil
	}
	return status.ExitFindings, nil
}
