package kubeconfig

import (
	"encoding/pem"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func askedFor(names ...string) func([]string) func(string) bool {
	return func([]string) func(string) bool {
		return func(name string) bool { return slices.Contains(names, name) }
	}
}

func TestALostContextStaysAndSaysWhy(t *testing.T) {
	const clusters = "clusters: [{name: c, cluster: {server: 'https://c.invalid'}}]\ncontexts:\n- {name: ap-1, context: {cluster: c, user: ap}}\n"
	const second, users = "- {name: ap-2, context: {cluster: c, user: ap}}\n", "users: [{name: ap, user: {token: t}}]\n"
	rewrite := func(text string) func(string) error {
		return func(path string) error { return os.WriteFile(path, []byte(text), 0o600) }
	}
	for name, c := range map[string]struct {
		damage      func(path string) error
		asked, want string
	}{
		"its file is emptied":      {rewrite(""), "", "missing, empty or incomplete"},
		"its file is removed":      {os.Remove, "", "missing, empty or incomplete"},
		"its file is half written": {rewrite(clusters), "", "missing, empty or incomplete"},
		"it was asked for":         {rewrite(clusters + users), "ap-2", notInKubeconfig},
		"it was deleted":           {rewrite(clusters + users), "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			path := writeFile(t, clusters+second+users)
			t.Setenv("KUBECONFIG", writeFile(t, twoContexts)+string(filepath.ListSeparator)+path)
			config, contexts, err := load(t, "--context", "ap-2")
			must(t, err)
			must(t, c.damage(path))
			for _, after := range []time.Duration{0, time.Hour} {
				config.Refresh(time.Now().Add(after), askedFor(c.asked))
			}
			if listed := slices.Contains(config.Names(), "ap-2"); listed != (c.want != "") {
				t.Fatalf("the contexts are %v", config.Names())
			} else if !listed {
				return
			}
			lost := contexts[0]
			if changed, err := lost.Reload(), lost.Authenticate(t.Context()); !changed || err == nil || !strings.Contains(err.Error(), c.want) || lost.Reload() {
				t.Errorf("changed=%t, error %v", changed, err)
			}
			must(t, rewrite(clusters+second+users)(path))
			if changed, err := lost.Reload(), lost.Authenticate(t.Context()); !changed || err != nil {
				t.Errorf("once the file is mended: changed=%t, error %v", changed, err)
			}
		})
	}
}

func TestRefresh(t *testing.T) {
	path := writeFile(t, twoContexts)
	config, _, err := load(t, "--kubeconfig", path)
	must(t, err)
	pinned, _, err := load(t, "--kubeconfig", path, "--context", "eu-1", "--token", "given")
	must(t, err)
	withoutUS, _, _ := strings.Cut(twoContexts, "- {name: us-1")
	now := time.Now()
	for _, step := range []struct {
		what, text string
		after      time.Duration
		want       string
	}{
		{"one is added", twoContexts + "- {name: ap-1, context: {cluster: b}}", 0, "ap-1 eu-1 us-1"},
		{"the file is empty", "", 0, "ap-1 eu-1 us-1"},
		{"and stays so", "", time.Hour, "ap-1 eu-1 us-1"},
		{"two have just gone", withoutUS, 0, "ap-1 eu-1 us-1"},
		{"one is back in time", twoContexts, removalDelay, "eu-1 us-1"},
		{"it goes again", withoutUS, time.Hour, "eu-1 us-1"},
		{"and stays away", withoutUS, removalDelay, "eu-1"},
	} {
		must(t, os.WriteFile(path, []byte(step.text), 0o600))
		now = now.Add(step.after)
		before := strings.Join(config.Names(), " ")
		if changed, got := config.Refresh(now, askedFor()), strings.Join(config.Names(), " "); got != step.want || changed != (got != before) {
			t.Errorf("%s: got %q, changed=%t", step.what, got, changed)
		}
		if pinned.Refresh(now, askedFor()) {
			t.Errorf("%s: a run with --token followed the kubeconfig", step.what)
		}
	}
}

func TestInCluster(t *testing.T) {
	server, _ := echoServer(t)
	address, err := url.Parse(server.URL)
	must(t, err)
	dir := t.TempDir()
	write := func(name, text string) { must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)) }
	t.Setenv("KUBECONFIG", filepath.Join(dir, "absent"))
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	t.Setenv("KUBERNETES_SERVICE_PORT", address.Port())
	refused := func(words string, args ...string) {
		t.Helper()
		if _, _, err := load(t, append(args, "--in-cluster-dir", dir)...); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
	refused("only in a pod", "--in-cluster")
	t.Setenv("KUBERNETES_SERVICE_HOST", address.Hostname())
	refused("automountServiceAccountToken", "--in-cluster")
	write("token", "first")
	write("namespace", "monitoring\n")
	write("ca.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	refused("no kubeconfig")
	refused("another --in-cluster-name", "--in-cluster", "--in-cluster-name", "eu-1", "--kubeconfig", writeFile(t, twoContexts))

	_, contexts, err := load(t, "--in-cluster", "--in-cluster-dir", dir)
	must(t, err)
	own := contexts[0]
	t.Cleanup(own.HangUp)
	if len(contexts) != 1 || own.Name() != "in-cluster" || own.Namespace() != "monitoring" {
		t.Errorf("got %d contexts, the first %s in %s", len(contexts), own.Name(), own.Namespace())
	}
	expectSeenAs(t, own, "Bearer first")
	write("token", "the second")
	own.Reload()
	expectSeenAs(t, own, "Bearer the second")
}
