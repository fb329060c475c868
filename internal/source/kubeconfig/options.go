package kubeconfig

import (
	"net/url"

	"github.com/spf13/pflag"
	"k8s.io/client-go/tools/clientcmd"
)

// Options are kubectl's connection flags, and our own for choosing several contexts.
type Options struct {
	// Kubeconfig is one file. When it is empty, KUBECONFIG and then ~/.kube/config apply.
	Kubeconfig string
	Kuberc     string
	// Context is one exact name. Contexts are patterns, as Match takes them, for the caller to give to Choose.
	Context  string
	Contexts []string
	// Namespace replaces each context's default namespace.
	Namespace string
	// Overrides hold --as, --server, --token and the like.
	Overrides clientcmd.ConfigOverrides
	// InCluster adds the cluster of the pod that we run in.
	InCluster InCluster
	// ReadOnly says in which contexts the transport refuses writes. Nil means in none.
	ReadOnly func(context string) bool
}

// AddFlags binds every field but ReadOnly to its flag.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Kubeconfig, "kubeconfig", "", "kubeconfig file to use, in place of KUBECONFIG or ~/.kube/config")
	flags.StringVar(&o.Kuberc, "kuberc", "", "kuberc file whose credential plugin policy applies")
	flags.StringVar(&o.Context, "context", "", "use only this context")
	flags.StringArrayVar(&o.Contexts, "contexts", nil, "contexts to use: names, globs, /regex/ and ^exclusions, separated by commas (default all)")
	flags.StringVarP(&o.Namespace, "namespace", "n", "", "use only this namespace")
	flags.BoolVar(&o.InCluster.Enabled, "in-cluster", false, "add the cluster of this pod, as its service account, beside any kubeconfig")
	flags.StringVar(&o.InCluster.Name, "in-cluster-name", "in-cluster", "context `name` for --in-cluster")
	flags.StringVar(&o.InCluster.Dir, "in-cluster-dir", serviceAccountDir, "`folder` with the token and ca.crt for --in-cluster")

	user, cluster := &o.Overrides.AuthInfo, &o.Overrides.ClusterInfo
	flags.StringVar(&user.Impersonate, "as", "", "user or service account to impersonate")
	flags.StringVar(&user.ImpersonateUID, "as-uid", "", "UID to impersonate")
	flags.StringArrayVar(&user.ImpersonateGroups, "as-group", nil, "group to impersonate; may be repeated")
	flags.BoolVar(&cluster.InsecureSkipTLSVerify, "insecure-skip-tls-verify", false, "do not verify the servers' certificates")
	flags.BoolVar(&cluster.DisableCompression, "disable-compression", false, "do not ask for compressed replies")
	for _, flag := range o.singleContextFlags() {
		flags.StringVarP(flag.value, flag.name, flag.short, "", flag.usage+" (needs exactly one context)")
	}
}

type singleContextFlag struct {
	name, short, usage string
	value              *string
}

// singleContextFlags name one server or credential, which must never meet another cluster's.
func (o *Options) singleContextFlags() []singleContextFlag {
	user, cluster := &o.Overrides.AuthInfo, &o.Overrides.ClusterInfo
	return []singleContextFlag{
		{"server", "s", "address of the API server", &cluster.Server},
		{"cluster", "", "kubeconfig cluster to use", &o.Overrides.Context.Cluster},
		{"user", "", "kubeconfig user to use", &o.Overrides.Context.AuthInfo},
		{"token", "", "bearer token", &user.Token},
		{"username", "", "user name for basic authentication", &user.Username},
		{"password", "", "password for basic authentication", &user.Password},
		{"client-certificate", "", "client certificate file", &user.ClientCertificate},
		{"client-key", "", "client key file", &user.ClientKey},
		{"certificate-authority", "", "certificate authority file", &cluster.CertificateAuthority},
		{"tls-server-name", "", "name to verify the server's certificate against", &cluster.TLSServerName},
	}
}

// singleContextFlag returns the name of the first such flag that is set.
func (o *Options) singleContextFlag() string {
	for _, flag := range o.singleContextFlags() {
		if *flag.value != "" {
			return flag.name
		}
	}
	return ""
}

// Args repeats, for kubectl, the flags that say which server is reached and as whom.
func (o *Options) Args() []string {
	return o.args(func(secret string) string { return secret })
}

// PrintableArgs is Args for a command that is shown. A secret leaves a stand-in, or the pasted
// command would send the context's own credential to the server that --server names.
func (o *Options) PrintableArgs() []string {
	return o.args(func(string) string { return "REDACTED" })
}

func (o *Options) args(secret func(string) string) (args []string) {
	add := func(name string, values ...string) {
		for _, value := range values {
			if value != "" {
				args = append(args, "--"+name+"="+value)
			}
		}
	}
	user := &o.Overrides.AuthInfo
	add("as", user.Impersonate)
	add("as-group", user.ImpersonateGroups...)
	add("as-uid", user.ImpersonateUID)
	for _, flag := range o.singleContextFlags() {
		value := *flag.value
		if value != "" && (flag.value == &user.Token || flag.value == &user.Password) {
			value = secret(value)
		} else if address, err := url.Parse(value); flag.name == "server" && err == nil && address.User != nil {
			address.User = nil // No request uses it.
			value = address.String()
		}
		add(flag.name, value)
	}
	if o.Overrides.ClusterInfo.InsecureSkipTLSVerify {
		add("insecure-skip-tls-verify", "true")
	}
	add("kuberc", o.Kuberc)
	if o.Kubeconfig != "" {
		args = append(args, "--kubeconfig", o.Kubeconfig)
	}
	return args
}
