package actions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-fleet/kubectl-fleet/internal/crash"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/mcs"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/kubeconfig"
)

const (
	// peerTimeout bounds the reading of one other context, its login aside.
	peerTimeout = 10 * time.Second
	// loginTimeout bounds that login, which may be queued behind many that hang.
	loginTimeout = 35 * time.Second
	peersAtOnce  = 32
)

// siteReader reads one cluster's part in one multi-cluster Service.
type siteReader struct {
	*client
	mcs.Site
	apis *served
	key  kinds.Key
}

func (p *Planner) newSite(name string, api kinds.Resource) mcs.Site {
	return mcs.Site{API: api, Cluster: &mcs.Cluster{Context: name, Declared: p.scope.Load().clustersets[name]}}
}

// readOthers reads every context that could share the target's exports.
func (p *Planner) readOthers(ctx context.Context, target string, api kinds.Resource, key kinds.Key) []mcs.Site {
	reach := p.scope.Load()
	contexts := slices.DeleteFunc(slices.Clone(reach.contexts), func(c *kubeconfig.Context) bool {
		return c.Name() == target || reach.clustersets[c.Name()] != reach.clustersets[target]
	})
	sites := make([]mcs.Site, len(contexts))
	crash.Each(contexts, peersAtOnce, func(i int, other *kubeconfig.Context) {
		r := siteReader{Site: p.newSite(other.Name(), api), key: key}
		r.Unreadable = r.readPeer(ctx, other, p) != nil
		sites[i] = r.Site
	})
	return sites
}

func (r *siteReader) readPeer(ctx context.Context, peer *kubeconfig.Context, p *Planner) (err error) {
	loggingIn, giveUp := context.WithTimeout(ctx, p.loginTimeout)
	defer giveUp()
	if r.client, err = connect(loggingIn, peer, p.options.RequestTimeout); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(p.options.RequestTimeout, peerTimeout))
	defer cancel()
	if r.apis, err = r.discover(ctx); err != nil || len(r.apis.endpoints(r.API))+len(r.apis.endpoints(kinds.KarmadaClusters)) == 0 {
		return err
	}
	identityErr := r.readIdentity(ctx)
	// An Azure member's fleet is named only in its controller's environment.
	if r.API == kinds.AzureExports {
		identityErr = errors.Join(identityErr, unlessForbidden(r.readControllers(ctx)))
	}
	e, err := r.exportIn(ctx, r.apis, r.API, r.key)
	if e != nil {
		r.Export = e.slimmed
		r.Cluster.Add(r.API, e.slimmed)
		r.readService(ctx)
	}
	return errors.Join(identityErr, err)
}

// readIdentity learns which clusterset the cluster is in. What the user may not read is left out.
func (r *siteReader) readIdentity(ctx context.Context) error {
	for _, resource := range append(slices.Clone(mcs.ClusterResources), r.API, mcs.ImportsOf[r.API]) {
		var objects []kinds.Object
		var err error
		switch info := resource.Info(); {
		case info.Custom:
			objects, err = r.listServed(ctx, resource, info.Namespace)
			if apierrors.IsForbidden(err) && info.Namespaced && info.Namespace == "" {
				objects, err = r.listServed(ctx, resource, r.key.Namespace)
			}
		case resource == kinds.Namespaces:
			objects, err = r.getOne(ctx, resource, kinds.Key{Name: "kube-system"})
		case info.Name != "":
			objects, err = r.getOne(ctx, resource, kinds.Key{Namespace: info.Namespace, Name: info.Name})
		}
		if unlessForbidden(err) != nil {
			return err
		}
		if resource == kinds.ClusterProperties {
			r.Cluster.PropertiesKnown = err == nil
		}
		r.learn(resource, objects)
	}
	return nil
}

func (r *siteReader) learn(resource kinds.Resource, objects []kinds.Object) {
	for _, object := range objects {
		r.Cluster.Add(resource, object)
		if imported, ok := object.(*kinds.Import); ok {
			if service, stands := mcs.Imported(imported); stands && service == r.key && (r.Import == nil || imported.Key == r.key) {
				r.Import = imported
			}
		}
	}
}

func (r *siteReader) getOne(ctx context.Context, resource kinds.Resource, key kinds.Key) ([]kinds.Object, error) {
	object, err := getSlim[kinds.Object](ctx, r.client, resource, key)
	if object == nil {
		return nil, err
	}
	return []kinds.Object{object}, err
}

func (r *siteReader) listServed(ctx context.Context, resource kinds.Resource, namespace string) ([]kinds.Object, error) {
	for _, at := range r.apis.endpoints(resource) {
		var objects []kinds.Object
		err := r.eachObject(ctx, at, namespace, "", func(o *object) error {
			converted, err := slim[kinds.Object](resource, o)
			if err == nil && converted != nil {
				objects = append(objects, converted)
			}
			return err
		})
		if !r.absent(ctx, at, err) {
			return objects, err
		}
	}
	return nil, nil
}

// readControllers looks in every namespace, since a controller can be installed in any.
func (r *siteReader) readControllers(ctx context.Context) error {
	converter := kinds.NewConverter()
	err := each(ctx, r.client, kinds.Deployments, "", "", func(d *appsv1.Deployment) { r.Cluster.Add(kinds.Deployments, converter.Deployment(d)) })
	if err != nil {
		return err
	}
	return each(ctx, r.client, kinds.StatefulSets, "", "", func(s *appsv1.StatefulSet) { r.Cluster.Add(kinds.StatefulSets, converter.StatefulSet(s)) })
}

func (r *siteReader) readService(ctx context.Context) {
	var err error
	r.Service, err = getSlim[*kinds.Service](ctx, r.client, kinds.Services, r.ServiceKey())
	r.ServiceUnknown = err != nil
}

// readBackends only sharpens the reason for a refusal, so it leaves unset what it cannot read.
func (r *siteReader) readBackends(ctx context.Context) {
	if r.Service == nil || r.Service.Selector == "" {
		return
	}
	serving := false
	err := each(ctx, r.client, kinds.EndpointSlices, r.key.Namespace, discoveryv1.LabelServiceName+"="+r.key.Name, func(slice *discoveryv1.EndpointSlice) {
		serving = serving || slices.ContainsFunc(slice.Endpoints, func(e discoveryv1.Endpoint) bool { return e.Conditions.Ready == nil || *e.Conditions.Ready })
	})
	r.NoBackends = err == nil && !serving
	if r.Dialect().ChecksProbe {
		converter := kinds.NewConverter()
		_ = each(ctx, r.client, kinds.Pods, r.key.Namespace, r.Service.Selector.String(), func(pod *corev1.Pod) {
			if r.BadProbe == "" && isLive(pod) {
				r.BadProbe = converter.Pod(pod).BadProbe
			}
		})
	}
}

// export is a ServiceExport, both as the server and as diagnosis have it.
type export struct {
	*object
	api     kinds.Resource
	slimmed *kinds.Export
}

func (c *client) export(ctx context.Context, api kinds.Resource, at endpoint, key kinds.Key) (*export, error) {
	o, err := c.object(ctx, at, key)
	if err != nil {
		return nil, err
	}
	slimmed, err := slim[*kinds.Export](api, o)
	if slimmed == nil {
		return nil, fmt.Errorf("export %s cannot be read: %w", key, err)
	}
	return &export{o, api, slimmed}, nil
}

// exportIn returns nil, and no error, when the API has no such export or is not served.
func (c *client) exportIn(ctx context.Context, apis *served, api kinds.Resource, key kinds.Key) (*export, error) {
	for _, at := range apis.endpoints(api) {
		if e, err := c.export(ctx, api, at, key); !c.absent(ctx, at, err) {
			return e, err
		}
	}
	return nil, nil
}

// findExport looks in the target's group or, if it has none, in every export API.
func (c *client) findExport(ctx context.Context, apis *served, target event.Ref) (*export, error) {
	var found []*export
	var names []string
	var forbidden error
	for _, api := range mcs.ExportAPIs {
		if target.Group != "" && target.Group != api.Info().Group {
			continue
		}
		e, err := c.exportIn(ctx, apis, api, kinds.KeyOf(target))
		switch {
		case apierrors.IsForbidden(err):
			forbidden = err
		case err != nil:
			return nil, err
		case e != nil:
			found, names = append(found, e), append(names, e.at.String()+"/"+e.Name)
		}
	}
	switch {
	case len(found) > 1:
		return nil, fmt.Errorf("%s is exported through several APIs; name one: %s", target.Path(), strings.Join(names, " or "))
	case len(found) == 1:
		return found[0], found[0].is(target)
	case forbidden != nil:
		return nil, forbidden
	}
	return nil, fmt.Errorf("ServiceExport %s not found in context %s", target.Path(), c.Name())
}
