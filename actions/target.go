package actions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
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

// resolve follows a target to the object that makes its pods. That may be of a kind which cannot
// be pinned, and is the pod itself when nothing owns it.
func (c *client) resolve(ctx context.Context, target event.Ref) (event.Ref, error) {
	switch target.Kind {
	case "Service":
		return c.workloadBehind(ctx, target)
	case "Pod", "PersistentVolumeClaim":
		o, err := c.selected(ctx, target)
		if err != nil {
			return target, err
		}
		if target.Kind == "Pod" {
			return c.ownerOf(ctx, &corev1.Pod{ObjectMeta: o.ObjectMeta})
		}
		return c.userOf(ctx, target)
	}
	return c.above(ctx, target)
}

func refOfOwner(namespace string, owner *metav1.OwnerReference) event.Ref {
	group := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).Group
	return event.Ref{Group: group, Kind: owner.Kind, Namespace: namespace, Name: owner.Name, UID: string(owner.UID)}
}

func (c *client) ownerOf(ctx context.Context, pod *corev1.Pod) (event.Ref, error) {
	owner := metav1.GetControllerOf(pod)
	if owner == nil {
		return event.Ref{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: string(pod.UID)}, nil
	}
	// A Deployment's name is in its pods, which saves a request and the right to make it.
	if through := kinds.NewConverter().Pod(pod).Workload(); through.Kind == "Deployment" {
		return event.Ref{Group: "apps", Kind: through.Kind, Namespace: pod.Namespace, Name: through.Name}, nil
	}
	return c.above(ctx, refOfOwner(pod.Namespace, owner))
}

// above steps from a ReplicaSet or a Job to its controller, if it has one.
func (c *client) above(ctx context.Context, ref event.Ref) (event.Ref, error) {
	if ref.Kind != "ReplicaSet" && ref.Kind != "Job" {
		return ref, nil
	}
	link, err := c.object(ctx, endpoints[ref.Kind], kinds.KeyOf(ref))
	if err != nil {
		return ref, err
	}
	if owner := metav1.GetControllerOf(link); owner != nil {
		return refOfOwner(ref.Namespace, owner), nil
	}
	return ref, nil
}

// ownersOf gives the workloads of the wanted pods of a namespace or, if any of those is Pending, of the Pending ones.
func (c *client) ownersOf(ctx context.Context, namespace, selector string, wanted func(*corev1.Pod) bool) ([]event.Ref, error) {
	var pods []*corev1.Pod
	err := each(ctx, c, kinds.Pods, namespace, selector, func(pod *corev1.Pod) {
		if isLive(pod) && wanted(pod) {
			pods = append(pods, pod)
		}
	})
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(pods, isPending) {
		pods = slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return !isPending(pod) })
	}
	var users []event.Ref
	for _, pod := range pods {
		owner, err := c.ownerOf(ctx, pod)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(users, owner) {
			users = append(users, owner)
		}
	}
	return users, nil
}

// userOf finds the one workload that mounts a claim: by its pods, else by its template.
func (c *client) userOf(ctx context.Context, claim event.Ref) (event.Ref, error) {
	converter := kinds.NewConverter()
	users, err := c.ownersOf(ctx, claim.Namespace, "", func(pod *corev1.Pod) bool { return slices.Contains(converter.Pod(pod).Claims, claim.Name) })
	if err == nil && len(users) == 0 {
		users, err = c.templatesWith(ctx, claim)
	}
	switch {
	case err != nil:
		return claim, err
	case len(users) == 0:
		return claim, fmt.Errorf("no pod or workload mounts claim %s, so there is nothing to pin", claim.Path())
	}
	return theOnly(users, "claim "+claim.Path()+" is mounted by")
}

// workloadBehind finds the one workload whose pods a Service selects.
func (c *client) workloadBehind(ctx context.Context, ref event.Ref) (event.Ref, error) {
	service, err := get[corev1.Service](ctx, c, endpointOf(kinds.Services), kinds.KeyOf(ref))
	if err != nil {
		return ref, err
	}
	selector := service.Spec.Selector
	owners, err := c.ownersOf(ctx, ref.Namespace, labels.Set(selector).String(), func(*corev1.Pod) bool { return len(selector) > 0 })
	switch {
	case err != nil:
		return ref, err
	case len(owners) == 0:
		return ref, fmt.Errorf("the Service %s selects no pod; name its workload", ref.Path())
	}
	return theOnly(owners, "the Service "+ref.Path()+" is served by")
}

func theOnly(workloads []event.Ref, relation string) (event.Ref, error) {
	if len(workloads) == 1 {
		return workloads[0], nil
	}
	names := make([]string, len(workloads))
	for i, w := range workloads {
		names[i] = strings.ToLower(w.Kind) + "/" + w.Name
	}
	return event.Ref{}, fmt.Errorf("%s %s; name the one that you mean", relation, strings.Join(names, " and "))
}

func (c *client) templatesWith(ctx context.Context, claim event.Ref) (users []event.Ref, err error) {
	for _, kind := range pinnable {
		err = errors.Join(err, c.eachObject(ctx, endpoints[kind], claim.Namespace, "", func(o *object) error {
			w, err := workloadOf(o)
			if w.mounts(claim.Name) {
				users = append(users, w.ref())
			}
			return err
		}))
	}
	if len(users) > 0 || apierrors.IsNotFound(err) {
		return users, nil
	}
	return nil, err
}
