package guest

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/kubectl-fleet/kubectl-fleet/internal/testing/controlplane"
)

var (
	//go:embed build.sh
	buildScript string
	//go:embed files
	embedded embed.FS
)

// Install returns the folder with the guest's kernel and programs, which it downloads the first time.
func Install(ctx context.Context) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "kubectl-fleet", "guest")
	if _, err := os.Stat(filepath.Join(dir, "vmlinuz")); err == nil {
		return dir, nil
	}
	kubelet, err := controlplane.Tool(ctx, "kubelet")
	if err != nil {
		return "", err
	}
	if err := controlplane.Run(ctx, "sh", "-ec", "rm -rf \"$0\"; mkdir -p \"$0\"; cd \"$0\"\n"+buildScript, dir, filepath.Dir(kubelet)); err != nil {
		return "", fmt.Errorf("cannot make the guest's files, which needs Debian 12 on amd64: %w", err)
	}
	return dir, nil
}

// makeDisk writes a file system with the programs, the embedded files and the cluster's kubeconfig.
func makeDisk(t testing.TB, installed string, c controlplane.Context) string {
	t.Helper()
	dir := t.TempDir()
	root, disk := filepath.Join(dir, "root"), filepath.Join(dir, "disk")
	run(t, "cp", "--archive", filepath.Join(installed, "root"), root)
	files, err := fs.Sub(embedded, "files")
	must(t, err)
	must(t, os.CopyFS(filepath.Join(dir, "files"), files))
	run(t, "cp", "--recursive", filepath.Join(dir, "files")+"/.", root)
	must(t, os.Chmod(filepath.Join(root, "init"), 0o755))
	must(t, controlplane.WriteKubeconfig(filepath.Join(root, "etc/kubernetes/kubeconfig"), c))
	run(t, "mke2fs", "-q", "-t", "ext4", "-E", "lazy_itable_init=0", "-d", root, disk, "4G")
	return disk
}
