// Package controlplane runs real Kubernetes control planes on loopback, for tests and benchmarks.
// Tests call Start; the kubelet, and any export controller, are played by the test.
package controlplane

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	certutil "k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// Admin is the user who may do anything.
const Admin = "admin"

// harness is the user behind Cluster's own clients, so that an audit log can leave them out.
const harness = "harness"

// Options says what a control plane is made of. Only Name is required.
type Options struct {
	// Name is the cluster's context in a kubeconfig.
	Name string
	// StreamingLists picks an etcd on which the API server serves streaming lists. By default it
	// refuses them, as older clusters do.
	StreamingLists bool
	// Controllers and Scheduler start the controller manager and the scheduler.
	Controllers, Scheduler bool
	// ControllerFlags and ServerFlags are added to the defaults, and override them.
	// A controller manager that is frozen for over 10 s exits, unless it has --leader-elect=false.
	ControllerFlags, ServerFlags []string
	// Users get a token each, and no rights until they are granted some.
	Users []string
	// Audit logs the requests of Admin and Users, for Cluster.Requests.
	Audit bool
	// DataDir keeps etcd's data between runs.
	DataDir string
}

// Cluster is a running control plane.
type Cluster struct {
	Name string
	// Server is the API server's URL, and CA the PEM certificates that vouch for it.
	Server string
	CA     []byte
	// Client and Dynamic may do anything, and are not rate-limited.
	Client  kubernetes.Interface
	Dynamic dynamic.Interface
	// ControllerManager and Scheduler are nil unless Options asked for them.
	APIServer, ControllerManager, Scheduler *Process

	dir, secret string
	etcd        *etcd
	etcdPrefix  string
}

// starting caps the control planes that start at once. Starting takes a core for seconds, which
// would upset the timing of other tests; a control plane that has started costs little.
var starting = make(chan struct{}, 2)

// Launch starts a control plane and waits until it works. The caller must Stop it.
func Launch(ctx context.Context, opts Options) (*Cluster, error) {
	starting <- struct{}{}
	defer func() { <-starting }()

	dir, err := os.MkdirTemp("", "fleet-cluster-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{Name: opts.Name, dir: dir, secret: rand.Text()}
	if err := c.start(ctx, opts); err != nil {
		c.Stop()
		return nil, fmt.Errorf("cluster %s: %w", opts.Name, err)
	}
	return c, nil
}

// Stop ends the control plane and removes its files.
func (c *Cluster) Stop() {
	c.Scheduler.Kill()
	c.ControllerManager.Kill()
	c.APIServer.Kill()
	if c.etcd != nil {
		c.etcd.release()
		c.etcd = nil
	}
	_ = os.RemoveAll(c.dir)
}

func (c *Cluster) start(ctx context.Context, opts Options) (err error) {
	if c.etcd, err = acquireEtcd(ctx, etcdKind{opts.StreamingLists, opts.DataDir}); err != nil {
		return err
	}
	if err := c.startAPIServer(ctx, opts); err != nil {
		return err
	}
	if err := WriteKubeconfig(c.path("kubeconfig"), c.As(harness)); err != nil {
		return err
	}
	common := []string{"--kubeconfig=" + c.path("kubeconfig"), "--secure-port=0"}
	if opts.Scheduler {
		// A leader that loses its Lease on a busy machine exits, and nobody reads the scheduler's.
		// The scheduler can miss that a claim was bound, and by default tries such a pod again only after 5 minutes.
		args := append([]string{"--leader-elect=false", "--pod-max-in-unschedulable-pods-duration=1s"}, common...)
		if c.Scheduler, err = startProcess(ctx, "kube-scheduler", c.dir, args, func(context.Context) bool { return true }); err != nil {
			return err
		}
	}
	if opts.Controllers {
		c.ControllerManager, err = startProcess(ctx, "kube-controller-manager", c.dir, append(common, opts.ControllerFlags...), c.controllersWork)
	}
	return err
}

func (c *Cluster) startAPIServer(ctx context.Context, opts Options) error {
	port, err := freePort(ctx)
	if err != nil {
		return err
	}
	c.Server = "https://127.0.0.1:" + port
	if err := c.writeServerFiles(opts.Users); err != nil {
		return err
	}
	config := c.REST(harness)
	if c.Client, err = kubernetes.NewForConfig(config); err != nil {
		return err
	}
	if c.Dynamic, err = dynamic.NewForConfig(config); err != nil {
		return err
	}
	c.etcdPrefix = "/" + c.secret
	if opts.DataDir != "" {
		c.etcdPrefix = "/" + opts.Name
	}
	args := []string{
		"--etcd-servers=" + c.etcd.url, "--etcd-prefix=" + c.etcdPrefix,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port=" + port,
		"--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/16",
		"--tls-cert-file=" + c.path("tls.crt"), "--tls-private-key-file=" + c.path("tls.key"),
		"--token-auth-file=" + c.path("tokens.csv"), "--authorization-mode=RBAC",
		"--service-account-key-file=" + c.path("accounts.key"), "--service-account-signing-key-file=" + c.path("accounts.key"),
		"--service-account-issuer=" + c.Server,
		"--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
	}
	if opts.Audit {
		args = append(args, "--audit-policy-file="+c.path("audit.yaml"), "--audit-log-path="+c.path("audit.log"))
	}
	c.APIServer, err = startProcess(ctx, "kube-apiserver", c.dir, append(args, opts.ServerFlags...), c.serverIsReady)
	return err
}

func (c *Cluster) writeServerFiles(users []string) error {
	cert, key, certErr := certutil.GenerateSelfSignedCertKey("127.0.0.1", nil, []string{"localhost"})
	accountsKey, keyErr := keyutil.MakeEllipticPrivateKeyPEM()
	if err := errors.Join(certErr, keyErr); err != nil {
		return err
	}
	c.CA = cert
	var tokens strings.Builder
	for _, user := range []string{Admin, harness} {
		fmt.Fprintf(&tokens, "%s,%s,%[2]s,system:masters\n", c.Token(user), user)
	}
	for _, user := range users {
		fmt.Fprintf(&tokens, "%s,%s,%[2]s\n", c.Token(user), user)
	}
	for name, content := range map[string][]byte{
		"tls.crt": cert, "tls.key": key, "accounts.key": accountsKey,
		"tokens.csv": []byte(tokens.String()), "audit.yaml": []byte(auditPolicy),
	} {
		if err := os.WriteFile(c.path(name), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) serverIsReady(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if c.Client.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error() != nil {
		return false
	}
	// The system namespaces are made one by one, and may come after readiness.
	namespaces, err := c.Client.CoreV1().Namespaces().List(ctx, metav1.ListOptions{})
	return err == nil && len(namespaces.Items) >= 4
}

func (c *Cluster) controllersWork(ctx context.Context) bool {
	_, err := c.Client.CoreV1().ServiceAccounts(metav1.NamespaceDefault).Get(ctx, "default", metav1.GetOptions{})
	return err == nil
}

func (c *Cluster) path(name string) string { return filepath.Join(c.dir, name) }

// Token returns the bearer token of Admin or of one of Options.Users.
func (c *Cluster) Token(user string) string { return user + "-" + c.secret }

// REST returns a client configuration for user.
func (c *Cluster) REST(user string) *rest.Config { return c.As(user).REST() }
