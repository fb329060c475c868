package watch

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/wire"
)

const (
	acceptDiscovery = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList," +
		"application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,application/json"
	maxDiscoveryBytes = 64 << 20
)

// discoveryDocument is an aggregated list of groups, a plain one, or one group version's resources.
type discoveryDocument struct {
	Items []struct {
		Metadata struct{ Name string }
		Versions []struct {
			Version, Freshness string
			Resources          []struct{ Resource string }
		}
	}
	Groups []struct {
		Name     string
		Versions []struct{ Version string }
	}
	Resources []struct{ Name string }
}

// fetch reads what the server lists now.
func (d *discovery) fetch(ctx context.Context) (*served, error) {
	document, etag, err := d.document(ctx, request{path: "/apis", accept: acceptDiscovery, etag: d.etag})
	switch {
	case err != nil:
		return nil, err
	case document == nil:
		return d.listed, nil
	case len(document.Items)+len(document.Groups) == 0:
		// Every API server has groups, and any other JSON would pass for one without exports.
		return nil, fmt.Errorf("%w: it lists no API group", wire.ErrMalformed)
	}
	// A group that does not say what it has gets "*". Its lists will say why, and the other groups are not held up.
	have := map[string]bool{}
	for _, group := range document.Items {
		for _, version := range group.Versions {
			prefix := group.Metadata.Name + "/" + version.Version
			for _, resource := range version.Resources {
				have[prefix+"/"+resource.Resource] = true
			}
			have[prefix+"/*"] = version.Freshness == "Stale"
		}
	}
	for _, group := range document.Groups {
		// A plain list does not change when a group gains a resource.
		etag = ""
		for _, version := range group.Versions {
			if err := d.addGroupVersion(ctx, group.Name, version.Version, have); err != nil {
				return nil, err
			}
		}
	}
	var found served
	for resource, info := range &kinds.Resources {
		for _, version := range info.Versions {
			if prefix := info.Group + "/" + version; info.Custom && (have[prefix+"/"+info.Plural] || have[prefix+"/*"]) {
				found[resource] = append(found[resource], version)
			}
		}
	}
	d.listed, d.etag = &found, etag
	return &found, nil
}

func (d *discovery) addGroupVersion(ctx context.Context, group, version string, have map[string]bool) error {
	if !slices.ContainsFunc(kinds.Resources[:], func(info kinds.ResourceInfo) bool {
		return info.Custom && info.Group == group && slices.Contains(info.Versions, version)
	}) {
		return nil
	}
	prefix := group + "/" + version
	document, _, err := d.document(ctx, request{path: "/apis/" + prefix, accept: "application/json"})
	switch {
	case err != nil && statusOf(err) == 0:
		return err
	case err != nil || len(document.Resources) == 0:
		have[prefix+"/*"] = true
	default:
		for _, resource := range document.Resources {
			have[prefix+"/"+resource.Name] = true
		}
	}
	return nil
}

// document is nil if it still has the request's ETag.
func (d *discovery) document(ctx context.Context, req request) (document *discoveryDocument, etag string, err error) {
	req.timeout = answerTimeout
	r, err := d.cluster.get(ctx, req)
	if err != nil {
		return nil, "", err
	}
	defer r.finish()
	if r.status == http.StatusNotModified {
		return nil, "", nil
	}
	body, err := io.ReadAll(io.LimitReader(r, maxDiscoveryBytes))
	if err != nil {
		return nil, "", err
	}
	document = &discoveryDocument{}
	if err := json.Unmarshal(body, document); err != nil {
		return nil, "", fmt.Errorf("%w: %w", wire.ErrMalformed, err)
	}
	return document, r.header.Get("ETag"), nil
}
