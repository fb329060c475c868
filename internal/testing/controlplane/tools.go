package controlplane

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// ErrMissing reports a program that could be neither found nor installed.
var ErrMissing = errors.New("a program is missing")

// streamingEtcd is newer than any that conda-forge has, so it is built from the module in ./etcd.
const streamingEtcd = "etcd-3.6.17"

var (
	kubernetesPackages = []string{"kubernetes-server=1.34.3", "kubernetes-client=1.34.3", "etcd=3.4.16"}

	// condaPackages says what to install for each program.
	condaPackages = map[string][]string{
		"etcd":                    kubernetesPackages,
		"kube-apiserver":          kubernetesPackages,
		"kube-controller-manager": kubernetesPackages,
		"kube-scheduler":          kubernetesPackages,
		"kubectl":                 kubernetesPackages,
		"kubelet":                 kubernetesPackages,
		"golangci-lint":           {"golangci-lint=2.12.2"},
		"goreleaser":              {"goreleaser=2.11.2"},
		"jq":                      {"jq=1.8.2"},
		"k9s":                     {"k9s=0.50.18"},
	}
)

// debianPackages matches the packages of each program that conda-forge lacks. Its prometheus has
// no promtool, which later Debian releases have moved to a package of its own.
var debianPackages = map[string]string{
	"prometheus": "^(prometheus|promtool)$",
	"promtool":   "^(prometheus|promtool)$",
}

// unpackDebian has package lists of its own, so it needs no root, and it starts no service.
const unpackDebian = `cd "$0"
mkdir -p lists/partial cache
apt="apt-get -qq -o Dir::State::Lists=$PWD/lists -o Dir::Cache=$PWD/cache"
$apt update
$apt download "$1"
for deb in *.deb; do dpkg-deb -x "$deb" root; done
mkdir -p "$2"
mv root/usr/bin/* "$2"`

// Tool returns the path of a program: the one on PATH, or else one in the user's cache directory,
// which it installs there if need be.
func Tool(ctx context.Context, name string) (string, error) {
	if path, err := exec.LookPath(name); err == nil {
		return path, nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("%w: %s is not on PATH, and %w", ErrMissing, name, err)
	}
	tools := filepath.Join(cache, "kubectl-fleet", "tools")
	if err := os.MkdirAll(tools, 0o750); err != nil {
		return "", err
	}
	// The tests of several packages run at once, and must not see a half-written program.
	lock := flock.New(filepath.Join(tools, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer func() { _ = lock.Unlock() }()

	prefix, install := tools, buildStreamingEtcd
	switch {
	case condaPackages[name] != nil:
		prefix, install = filepath.Join(tools, strings.ReplaceAll(condaPackages[name][0], "=", "-")), installFromConda
	case debianPackages[name] != "":
		install = installFromDebian
	case name != streamingEtcd:
		return "", fmt.Errorf("%w: %s is not on PATH", ErrMissing, name)
	}
	path := filepath.Join(prefix, "bin", name)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if err := install(ctx, prefix, name); err != nil {
		return "", fmt.Errorf("%w: %s is not on PATH, and cannot be installed: %w", ErrMissing, name, err)
	}
	return path, nil
}

func installFromConda(ctx context.Context, prefix, name string) error {
	if _, err := exec.LookPath("micromamba"); err != nil {
		return errors.New("put it on PATH, or install micromamba (https://mamba.readthedocs.io) and it is fetched from conda-forge")
	}
	args := []string{"create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
	err := Run(ctx, "micromamba", append(args, condaPackages[name]...)...)
	if err != nil {
		_ = os.RemoveAll(prefix)
	}
	return err
}

func installFromDebian(ctx context.Context, prefix, name string) error {
	work, err := os.MkdirTemp(prefix, "apt-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	return Run(ctx, "sh", "-ec", unpackDebian, work, debianPackages[name], filepath.Join(prefix, "bin"))
}

func buildStreamingEtcd(ctx context.Context, prefix, name string) error {
	root, err := ModuleRoot(ctx)
	if err != nil {
		return err
	}
	module := filepath.Join(root, "internal", "testing", "controlplane", "etcd")
	return Run(ctx, "go", "build", "-C", module, "-o", filepath.Join(prefix, "bin", name), "go.etcd.io/etcd/server/v3")
}

// Run runs a program to its end. An error holds all that it wrote.
func Run(ctx context.Context, program string, args ...string) error {
	if out, err := exec.CommandContext(ctx, program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s %s: %w\n%s", program, args[0], err, out)
	}
	return nil
}

// Programs are all that a control plane needs.
var Programs = []string{"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl", streamingEtcd}

// ModuleRoot returns the top directory of the checkout that holds the working directory.
func ModuleRoot(ctx context.Context) (string, error) {
	out, err := exec.CommandContext(ctx, "go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("cannot find the checkout: %w", err)
	}
	return filepath.Dir(strings.TrimSpace(string(out))), nil
}

// BuildPlugin builds this checkout's kubectl-fleet into dir, and returns its path.
func BuildPlugin(ctx context.Context, dir string) (string, error) {
	path := filepath.Join(dir, "kubectl-fleet")
	return path, Run(ctx, "go", "build", "-o", path, "github.com/kubectl-fleet/kubectl-fleet/cmd/kubectl-fleet")
}
