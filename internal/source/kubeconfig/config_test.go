package kubeconfig

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

const twoContexts = `
clusters:
- {name: a, cluster: {server: "https://name:secret@a.invalid/prefix/"}}
- {name: b, cluster: {server: "https://b.invalid"}}
users:
- {name: u, user: {token: own}}
contexts:
- {name: eu-1, context: {cluster: a, user: u, namespace: shop}}
- {name: us-1, context: {cluster: b, user: u}}
`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func load(t *testing.T, args ...string) (*Config, []*Context, error) {
	t.Helper()
	var options Options
	flags := pflag.NewFlagSet("test", pflag.ContinueOnError)
	options.AddFlags(flags)
	must(t, flags.Parse(args))
	config, err := Load(options)
	if err != nil {
		return nil, nil, err
	}
	contexts, err := config.Select()
	return config, contexts, err
}

func TestBadInputGetsOneLineWithTheNextStep(t *testing.T) {
	good := "--kubeconfig=" + writeFile(t, twoContexts)
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "absent"))
	for want, args := range map[string][]string{
		"no kubeconfig at":                  {},
		"no kubeconfig at /nowhere;":        {"--kubeconfig=/nowhere"},
		"cannot read the kubeconfig":        {"--kubeconfig=" + writeFile(t, "clusters: [\n")},
		"has no contexts":                   {"--kubeconfig=" + writeFile(t, "")},
		`no context "eu"; list them`:        {good, "--context=eu"},
		"--token needs exactly one context": {good, "--token=x"},
		"--user needs exactly one context":  {good, "--user=u"},
		"cannot be a namespace":             {good, "-n", "../secrets"},
		"add --as":                          {good, "--as-group=g"},
	} {
		_, _, err := load(t, args...)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") || !strings.Contains(err.Error(), "; ") {
			t.Errorf("%v: got %v, want %q", args, err, want)
		}
	}
}

func TestAListOfFilesIsMergedAndABrokenContextSpoilsOnlyItself(t *testing.T) {
	broken := writeFile(t, `
users:
- {name: lost, user: {client-certificate: missing.crt, client-key: missing.key}}
- {name: old, user: {exec: {command: x, apiVersion: client.authentication.k8s.io/v1alpha1}}}
contexts:
- {name: no-cluster, context: {cluster: gone, user: u}}
- {name: no-file, context: {cluster: b, user: lost}}
- {name: no-user, context: {cluster: b, user: gone}}
- {name: old-plugin, context: {cluster: b, user: old}}
- {name: void}
`)
	t.Setenv("KUBECONFIG", strings.Join([]string{writeFile(t, twoContexts), "absent", broken}, string(os.PathListSeparator)))
	_, contexts, err := load(t)
	must(t, err)
	want := map[string]string{"eu-1": "", "us-1": "", "no-cluster": `no cluster "gone"`, "no-file": "missing.crt",
		"no-user": `no user "gone"`, "old-plugin": "v1alpha1", "void": "no cluster"}
	if len(contexts) != len(want) {
		t.Fatalf("got %d contexts", len(contexts))
	}
	for _, c := range contexts {
		failure, isBroken := errors.AsType[*Error](c.Authenticate(t.Context()))
		if isBroken != (want[c.Name()] != "") || isBroken && !strings.Contains(failure.Message, want[c.Name()]) {
			t.Errorf("%s: got %v", c.Name(), failure)
		}
	}
	if c := contexts[0]; c.Server() != "https://a.invalid/prefix" || c.Namespace() != "shop" || c.URL("/api", nil) != "https://a.invalid/prefix/api" {
		t.Errorf("got %s in %s", c.Server(), c.Namespace())
	}
}

func TestAServerFlagAppliesOnlyToTheSelectedContext(t *testing.T) {
	config, contexts, err := load(t, "--kubeconfig", writeFile(t, twoContexts), "--context=eu-1", "--server=https://c.invalid", "-n", "db")
	must(t, err)
	peer, err := config.Context("us-1")
	must(t, err)
	if contexts[0].Server() != "https://c.invalid" || contexts[0].Namespace() != "db" || peer.Server() != "https://b.invalid" {
		t.Errorf("got %s and %s", contexts[0].Server(), peer.Server())
	}
}

func TestAServerFlagNeedsNoKubeconfig(t *testing.T) {
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "absent"))
	_, contexts, err := load(t, "--server=https://c.invalid", "--token=x")
	must(t, err)
	must(t, contexts[0].Authenticate(t.Context()))
	if len(contexts) != 1 || contexts[0].Server() != "https://c.invalid" {
		t.Errorf("got %v", contexts)
	}
}
