package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/sim"
	"github.com/kubectl-fleet/kubectl-fleet/internal/testing/controlplane"
)

// simulated serves a healthy simulated cluster on loopback, for tests of the commands themselves.
func simulated(t *testing.T, name string) (*sim.Cluster, controlplane.Context) {
	cluster := sim.New(sim.Options{Name: name})
	cluster.Put(fixture.StorageClass("standard", storagev1.VolumeBindingImmediate))
	served, stop := controlplane.Serve(name, cluster)
	t.Cleanup(stop)
	served.User.Token = "secret-token"
	return cluster, served
}

// classlessClaim is the least that gives a finding above info at once: StorageClassMissing on db/data.
func classlessClaim() *corev1.PersistentVolumeClaim {
	claim := fixture.Claim("db", "data", "no-such-class")
	claim.Status.Phase = corev1.ClaimPending
	return claim
}

func (o *operator) put(t *testing.T, path, content string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(o.Home, path)
	}
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o700))
	return path
}

func (o *operator) configure(t *testing.T, content string) {
	o.put(t, filepath.Join(o.ConfigHome, "kubectl-fleet", "config.yaml"), content)
}

func TestBadInputGetsOneLine(t *testing.T) {
	t.Parallel()
	_, eu := simulated(t, "eu-1")
	_, us := simulated(t, "us-1")
	o := newOperator(t, eu, us)
	o.put(t, "broken", "clusters: [\n")
	o.put(t, "empty", "")
	o.put(t, "typo.yaml", "bell: true\nprotec: [a]\n")
	o.put(t, "elsewhere.yaml", "contexts: [ap-*]\n")
	for args, want := range map[string]string{
		"--kubeconfig missing":                        "no kubeconfig at missing",
		"status --kubeconfig broken":                  "cannot read the kubeconfig",
		"watch --kubeconfig empty":                    "has no contexts",
		"status --context eu1":                        `did you mean "eu-1"?`,
		"status --context eu-*":                       "use --contexts",
		"status --contexts eu-1,ap-*":                 `no context matches "ap-*"`,
		"status --contexts ^*":                        "excludes every context",
		"status --contexts /(/":                       "is not valid",
		"status --contexts @prod":                     `unknown group "@prod"`,
		"status --context eu-1 --contexts us-1":       "cannot be combined",
		"status --token abc":                          "--token needs exactly one context",
		"status --clusterset prod":                    "as in prod=eu-1,eu-2",
		"status --clusterset a=eu-1,eu-9":             `no context matches "eu-9"`,
		"status --clusterset a=* --clusterset b=eu-1": "keep it in one",
		"status -n Not_One":                           "cannot be a namespace",
		"status -o xml":                               "want one of table, wide, json, yaml",
		"watch -o yaml":                               "want one of text, json",
		"status --fail-on fatal":                      "want one of info, warning, critical",
		"status --observe soon":                       "such as 30s",
		"status --request-timeout -1s":                "such as 30s",
		"status --lag-threshold 0":                    "above zero",
		"status --obsreve 1s":                         "did you mean --observe?",
		"status -Z":                                   `see "kubectl fleet status --help"`,
		"status now":                                  "takes no arguments",
		"stauts":                                      `did you mean "kubectl fleet status"?`,
		"\x1b[2Jx":                                    "unknown command",
		"status --config typo.yaml":                   `line 2: unknown key "protec"; the nearest valid one is "protect"`,
		"status --config elsewhere.yaml":              "selects none of the kubeconfig's contexts",
		"status -f missing.yaml":                      "missing.yaml",
		"status -f empty --at noon":                   "is not a time",
		"status -f empty --observe 1s":                "cannot be used with -f",
		"status --at 2026-01-05":                      "--at needs saved objects",
		"--record out.zst":                            "kubectl fleet watch --record",
		"--record out.zst --no-record":                "cannot be combined",
		"watch --record broken/out.zst":               "broken",
		"demo --context mars":                         `no context is named "mars"`,
		"completion csh":                              "takes one of shim, bash",
	} {
		r := o.run(t, strings.Fields(args)...)
		if r.Code != 1 || r.Stdout != "" || strings.Count(r.Stderr, "\n") != 1 || !strings.Contains(r.Stderr, want) || strings.Contains(r.Stderr, "\x1b") {
			t.Errorf("%q: want exit 1 and one line with %q, got %s", args, want, r)
		}
	}
}

func TestHelpAndVersionNeedNothing(t *testing.T) {
	t.Parallel()
	o := newOperator(t)
	o.configure(t, "broken: [")
	o.run(t, "--help").expect(t, 0, "kubectl fleet COMMAND", "Examples:", "status", "--contexts")
	o.run(t, "help", "status").expect(t, 0, "kubectl fleet status [flags]", "Exit codes")
	o.run(t, "version").expect(t, 0, "kubectl fleet v")
	o.run(t, "--version").expect(t, 0, "kubectl fleet v")
	o.run(t, "--read-only", "--kubeconfig", "missing", "rbac", "--actions").expect(t, 0, "kind: ClusterRole", "- patch")
}

func TestChoosingContexts(t *testing.T) {
	t.Parallel()
	const arn = "arn:aws:eks:us-east-1:123456789012:cluster/main"
	var contexts []controlplane.Context
	for _, name := range []string{"eu-1", "eu-canary", arn, "staging"} {
		_, context := simulated(t, name)
		contexts = append(contexts, context)
	}
	o := newOperator(t, contexts...)
	o.configure(t, "contexts: ['@prod']\nexclude: ['*-canary']\ngroups: {prod: [eu-*, us-1]}\naliases: {us-1: '"+arn+"'}\n")
	for args, want := range map[string][]string{
		"":                       {arn, "eu-1"},
		"--contexts ^eu-1":       {arn},
		"--context us-1":         {arn},
		"--context eu-canary":    {"eu-canary"},
		"--contexts @prod,^us-1": {"eu-1", "eu-canary"},
		"--contexts /^s/,eu-?":   {"eu-1", "staging"},
		"--contexts *":           {arn, "eu-1", "eu-canary", "staging"},
	} {
		s := o.status(t, strings.Fields(args)...)
		var got []string
		for _, cluster := range s.Clusters {
			got = append(got, cluster.Context)
		}
		if s.Code != 0 || !slices.Equal(got, want) {
			t.Errorf("%q: want %q, got %s", args, want, s.result)
		}
	}
	if wide := o.run(t, "status", "-o", "wide").expect(t, 0, "us-1"); strings.Contains(wide.Stdout, arn) {
		t.Errorf("the alias is not used: %s", wide)
	}
}

func TestCompletionReadsOnlyTheKubeconfig(t *testing.T) {
	t.Parallel()
	cluster, eu := simulated(t, "eu-1")
	cluster.Observe(func(r sim.Request) { t.Errorf("completion asked for %s", r.Path) })
	o := newOperator(t)
	ran := filepath.Join(o.Home, "ran")
	eu.Namespace, eu.User = "shop", api.AuthInfo{Exec: &api.ExecConfig{APIVersion: "client.authentication.k8s.io/v1beta1", Command: "touch", Args: []string{ran}}}
	must(t, controlplane.WriteKubeconfig(o.Kubeconfig, eu))
	o.configure(t, "groups: {prod: [eu-*]}\naliases: {west: eu-1}\n")
	for args, want := range map[string]string{
		"st":                    "status\t",
		"status --context ":     "eu-1\nwest\n:4",
		"watch --contexts x,^@": "x,^@prod\n:4",
		"-n ":                   "shop\n:4",
		"status -o j":           "json\n",
	} {
		o.run(t, strings.Split("__complete "+args, " ")...).expect(t, 0, want)
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("completion ran the credential plugin")
	}
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		o.run(t, "completion", shell).expect(t, 0, shell+" completion", "kubectl-fleet", "__complete")
	}
	o.run(t, "completion", "shim", "--dir", o.Home).expect(t, 0, "Wrote", "is not on PATH")
	o.put(t, "kubectl_complete-fleet", "somebody else's")
	o.run(t, "completion", "shim", "--dir", o.Home).expect(t, 1, "holds something else")
}
