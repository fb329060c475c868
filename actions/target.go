package actions

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/mcs"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// shortNames are those that kubectl takes, and "claim".
var shortNames = map[string]string{
	"deploy": "Deployment", "sts": "StatefulSet", "ds": "DaemonSet", "cj": "CronJob", "rs": "ReplicaSet",
	"po": "Pod", "svc": "Service", "pvc": "PersistentVolumeClaim", "claim": "PersistentVolumeClaim",
}

// ParseTarget reads what an action's arguments name. A NAME may be NAMESPACE/NAME, as findings print it.
func ParseTarget(action string, args []string) (event.Ref, error) {
	word, path, hasKind := strings.Cut(strings.Join(args, "/"), "/")
	kind := kindOf(word)
	switch {
	case action == event.ReExport:
		return parseExport(args)
	case action == event.Rollback && len(args) == 1 && (!hasKind || kind == ""):
		return parsePath(event.Ref{}, args[0])
	case !hasKind || len(args) > 2:
		return event.Ref{}, fmt.Errorf("%s takes one KIND/NAME, such as statefulset/pg, or --all", action)
	case action == event.Rollback && !slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Pod"}, kind):
		return event.Ref{}, fmt.Errorf("%q cannot be rolled back: name a deployment, statefulset or daemonset, or a pod of one", word)
	case action == event.PinZone && (kind == "" || kind == "DaemonSet"):
		return event.Ref{}, fmt.Errorf("%q cannot be pinned: name a deployment, statefulset or cronjob, or a pod, pvc or service of one", word)
	}
	return parsePath(event.Ref{Kind: kind}, path)
}

func kindOf(word string) string {
	resource, group, _ := strings.Cut(strings.ToLower(word), ".")
	for kind, at := range endpoints {
		named := resource == strings.ToLower(kind) || resource == at.plural || shortNames[resource] == kind
		if named && slices.Contains([]string{"", "apps", "batch", "v1.apps", "v1.batch"}, group) {
			return kind
		}
	}
	return ""
}

// parseExport takes NAME or NAMESPACE/NAME, either of which may follow "serviceexport[.GROUP]/".
func parseExport(args []string) (event.Ref, error) {
	if len(args) != 1 {
		return event.Ref{}, errors.New("re-export takes the name of one ServiceExport, or --all")
	}
	ref := event.Ref{Kind: "ServiceExport"}
	word, path, found := strings.Cut(args[0], "/")
	resource, group, _ := strings.Cut(strings.ToLower(word), ".")
	if !found || !slices.Contains([]string{"serviceexport", "serviceexports", "svcex", "svcexport"}, resource) {
		return parsePath(ref, args[0])
	}
	groups := make([]string, len(mcs.ExportAPIs))
	for i, api := range mcs.ExportAPIs {
		groups[i] = api.Info().Group
	}
	if ref.Group = group; group != "" && !slices.Contains(groups, group) {
		return ref, fmt.Errorf("%q is not an export API; use one of %s", group, strings.Join(groups, ", "))
	}
	return parsePath(ref, path)
}

func parsePath(ref event.Ref, path string) (event.Ref, error) {
	parts := strings.Split(path, "/")
	if len(parts) > 2 || slices.Contains(parts, "") {
		return ref, fmt.Errorf("%q is not a name, or NAMESPACE/NAME", path)
	}
	if ref.Name = parts[len(parts)-1]; len(parts) == 2 {
		ref.Namespace = parts[0]
	}
	return ref, nil
}
