package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/wire"
	"github.com/kubectl-fleet/kubectl-fleet/internal/testing/controlplane"
)

// fetchAndDrop is the floor: on new connections it fetches, all at once, the lists of every
// built-in resource that is watched, from the server's cache and uncompressed, and decodes nothing.
func fetchAndDrop(ctx context.Context, contexts ...controlplane.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, c := range contexts {
		tlsConfig, err := rest.TLSConfigFor(c.REST())
		if err != nil {
			return err
		}
		transport := &http.Transport{TLSClientConfig: tlsConfig, ForceAttemptHTTP2: true, DisableCompression: true, MaxConnsPerHost: 1}
		defer transport.CloseIdleConnections()
		for r := range kinds.ResourceCount {
			if info := r.Info(); !info.Custom && info.Access != kinds.OnDemand {
				group.Go(func() error { return drop(ctx, transport, c.Cluster.Server+listPath(r), wire.Accept(r), c.User.Token) })
			}
		}
	}
	return group.Wait()
}

func listPath(r kinds.Resource) string {
	info := r.Info()
	prefix, query := path.Join("/apis", info.Group, info.Versions[0]), url.Values{"resourceVersion": {"0"}}
	if info.Group == "" {
		prefix = "/api/v1"
	}
	if info.Namespace != "" {
		prefix = path.Join(prefix, "namespaces", info.Namespace)
	}
	if info.Name != "" {
		query.Set("fieldSelector", "metadata.name="+info.Name)
	}
	return path.Join(prefix, info.Plural) + "?" + query.Encode()
}

func drop(ctx context.Context, transport http.RoundTripper, address, accept, token string) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	req.Header.Set("Accept", accept)
	req.Header.Set("Authorization", "Bearer "+token)
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", address, resp.Status)
	}
	_, err = io.Copy(io.Discard, resp.Body)
	return err
}
