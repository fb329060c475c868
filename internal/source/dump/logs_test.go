package dump

import (
	"archive/tar"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

func TestReadLogsFindsATroubledContainersOwnLog(t *testing.T) {
	const (
		pods = `{"kind": "PodList", "apiVersion": "v1", "items": [{"metadata": {"namespace": "shop", "name": "web", "uid": "1"},
"status": {"phase": "Running", "containerStatuses": [{"name": "app", "restartCount": 2}, {"name": "proxy", "ready": true}]}}]}` + "\n"
		full, refused = "write /data/x: no space left on device\n", "dial tcp 10.0.0.1:80: connection refused\n"
		sections      = "==== START logs for container app of pod shop/web ====\n" + full + "==== END logs for container app of pod shop/web ====\n" +
			"==== START logs for container proxy of pod shop/web ====\n" + refused + "==== END logs for container proxy of pod shop/web ====\n"
	)
	for name, files := range map[string]map[string]string{
		"a file for each container": {"cluster-resources/pods/shop.json": pods,
			"cluster-resources/pods/logs/shop/web/app.log": full, "cluster-resources/pods/logs/shop/web/proxy.log": refused},
		"a file for each pod": {"shop/pods.json": pods, "shop/web/logs.txt": sections},
		"one text":            {"dump.txt": pods + sections},
	} {
		var archive bytes.Buffer
		writer, folder := tar.NewWriter(&archive), t.TempDir()
		for path, text := range files {
			onDisk := filepath.Join(folder, path)
			err := errors.Join(os.MkdirAll(filepath.Dir(onDisk), 0o700), os.WriteFile(onDisk, []byte(text), 0o600),
				writer.WriteHeader(&tar.Header{Name: path, Size: int64(len(text)), Mode: 0o600}))
			if _, failed := writer.Write([]byte(text)); err != nil || failed != nil {
				t.Fatal(err, failed)
			}
		}
		packed := filepath.Join(t.TempDir(), "bundle.tar")
		if err := errors.Join(writer.Close(), os.WriteFile(packed, archive.Bytes(), 0o600)); err != nil {
			t.Fatal(err)
		}
		for _, path := range []string{folder, packed} {
			fleet, err := Open([]string{path}, strings.NewReader(""), nil)
			if err != nil {
				t.Fatal(name, err)
			}
			fleet[0].ReadLogs()
			var got *kinds.Log
			for _, change := range fleet[0].Changes {
				if p, is := change.Object.(*kinds.Pod); is {
					got = p.Trouble.Containers[0].Saved.Current
				}
			}
			if got == nil || got.Cause != causes.DiskFull {
				t.Errorf("%s, in %s: got %+v", name, filepath.Base(path), got)
			}
		}
	}
}
