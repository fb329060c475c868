package controlplane

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"
)

type etcdKind struct {
	streaming bool
	dataDir   string
}

// etcd is shared by all the clusters of this process that ask for its kind.
type etcd struct {
	kind     etcdKind
	url, dir string
	process  *Process
	users    int
}

var (
	etcdsMutex sync.Mutex
	etcds      = map[etcdKind]*etcd{}
)

func acquireEtcd(ctx context.Context, kind etcdKind) (*etcd, error) {
	etcdsMutex.Lock()
	defer etcdsMutex.Unlock()
	e := etcds[kind]
	if e == nil {
		e = &etcd{kind: kind}
		if err := e.start(ctx); err != nil {
			_ = os.RemoveAll(e.dir)
			return nil, err
		}
		etcds[kind] = e
	}
	e.users++
	return e, nil
}

func (e *etcd) release() {
	etcdsMutex.Lock()
	defer etcdsMutex.Unlock()
	if e.users--; e.users == 0 {
		e.process.Kill()
		_ = os.RemoveAll(e.dir)
		delete(etcds, e.kind)
	}
}

func (e *etcd) start(ctx context.Context) error {
	port, err := freePort(ctx)
	if err != nil {
		return err
	}
	if e.dir, err = os.MkdirTemp("", "fleet-etcd-"); err != nil {
		return err
	}
	e.url = "http://127.0.0.1:" + port
	args := []string{"--listen-client-urls=" + e.url, "--advertise-client-urls=" + e.url, "--listen-peer-urls=http://127.0.0.1:0"}
	if e.kind.dataDir == "" {
		args = append(args, "--data-dir="+filepath.Join(e.dir, "data"), "--unsafe-no-fsync")
	} else {
		args = append(args, "--data-dir="+e.kind.dataDir)
	}
	tool := "etcd"
	if e.kind.streaming {
		tool = streamingEtcd
	}
	e.process, err = startProcess(ctx, tool, e.dir, args, e.healthy)
	return err
}

func (e *etcd) healthy(ctx context.Context) bool {
	_, err := e.call(ctx, "range", etcdPair{Key: []byte("/")})
	return err == nil
}

type etcdPair struct {
	Key      []byte `json:"key"`
	Value    []byte `json:"value,omitempty"`
	RangeEnd []byte `json:"range_end,omitempty"`
}

// call uses the JSON gateway of etcd's key-value API.
func (e *etcd) call(ctx context.Context, method string, pair etcdPair) ([]etcdPair, error) {
	body, err := json.Marshal(pair)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url+"/v3/kv/"+method, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("etcd answered %s", response.Status)
	}
	var reply struct{ Kvs []etcdPair }
	err = json.NewDecoder(response.Body).Decode(&reply)
	return reply.Kvs, err
}
