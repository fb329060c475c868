package controlplane

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

// Context is one context of a kubeconfig. Change its fields to describe a proxy, a credential
// plugin or a server that is not there.
type Context struct {
	Name, Namespace string
	Cluster         api.Cluster
	User            api.AuthInfo
}

// Context returns the cluster's context for Admin.
func (c *Cluster) Context() Context { return c.As(Admin) }

// As returns the cluster's context for user.
func (c *Cluster) As(user string) Context {
	return Context{
		Name:    c.Name,
		Cluster: api.Cluster{Server: c.Server, CertificateAuthorityData: c.CA},
		User:    api.AuthInfo{Token: c.Token(user)},
	}
}

// REST returns a client configuration, with no rate limit, for a context that has a token.
func (c Context) REST() *rest.Config {
	return &rest.Config{
		Host: c.Cluster.Server, BearerToken: c.User.Token, QPS: -1,
		TLSClientConfig: rest.TLSClientConfig{CAData: c.Cluster.CertificateAuthorityData}, WarningHandler: rest.NoWarnings{},
	}
}

// Serve puts a simulated API server on loopback, with TLS and HTTP/2 as a real one has. stop breaks every connection.
func Serve(name string, simulated http.Handler) (_ Context, stop func()) {
	server := httptest.NewUnstartedServer(simulated)
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.StartTLS()
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return Context{Name: name, Cluster: api.Cluster{Server: server.URL, CertificateAuthorityData: ca}, User: api.AuthInfo{Token: "unchecked"}},
		func() { _ = server.Config.Close() }
}

// WriteKubeconfig writes contexts to path. The first one is the current context.
func WriteKubeconfig(path string, contexts ...Context) error {
	config := api.NewConfig()
	for i, c := range contexts {
		if i == 0 {
			config.CurrentContext = c.Name
		}
		config.Clusters[c.Name] = &c.Cluster
		config.AuthInfos[c.Name] = &c.User
		config.Contexts[c.Name] = &api.Context{Cluster: c.Name, AuthInfo: c.Name, Namespace: c.Namespace}
	}
	return clientcmd.WriteToFile(*config, path)
}
