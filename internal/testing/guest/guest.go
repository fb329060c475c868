// Package guest runs a real kubelet, containerd and kube-proxy in an emulated machine, beside a real control plane.
// It needs root and QEMU, and must run in a network namespace of its own, so that no packet leaves.
package guest

import (
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubectl-fleet/kubectl-fleet/internal/testing/controlplane"
)

// Node is the guest's name.
const Node = "guest"

// The two ends of the link to the guest, as its files have them.
const (
	hostAddress  = "10.77.0.1"
	guestAddress = "10.77.0.2"
)

var must = controlplane.Must

// Guest is a cluster of one real node.
type Guest struct {
	*controlplane.Cluster
	kernel, disk, console string
	machine               *exec.Cmd
}

// Start boots the guest, and returns without waiting for it. ClusterIPs can be reached from the test.
func Start(t testing.TB) *Guest {
	t.Helper()
	if links, err := net.Interfaces(); err != nil || len(links) != 1 {
		t.Fatalf("this needs a network namespace with only loopback, as \"make test-node\" makes: %v, %v", links, err)
	}
	for _, command := range []string{
		"link set lo up", "tuntap add tap0 mode tap", "address add " + hostAddress + "/24 dev tap0", "link set tap0 up",
		"route add 10.96.0.0/16 via " + guestAddress, "route add 10.244.0.0/24 via " + guestAddress,
	} {
		run(t, "ip", strings.Fields(command)...)
	}
	installed, err := Install(t.Context())
	must(t, err)
	g := &Guest{kernel: filepath.Join(installed, "vmlinuz"), console: filepath.Join(t.TempDir(), "console")}
	g.Cluster = controlplane.Start(t, controlplane.Options{
		Name: "real", Controllers: true, Scheduler: true, ServerFlags: []string{"--kubelet-preferred-address-types=InternalIP"},
		// An emulated node on a busy machine is late with its Lease.
		ControllerFlags: []string{"--leader-elect=false", "--node-monitor-grace-period=2m"},
	})
	inGuest := g.Context()
	inGuest.Cluster.Server, inGuest.Cluster.TLSServerName = "https://"+relay(t, strings.TrimPrefix(g.Server, "https://")), "localhost"
	g.disk = makeDisk(t, installed, inGuest)
	serveRegistry(t, filepath.Join(installed, "root/bin/busybox"))
	serveDNS(t, g.Cluster)
	g.PowerOn(t)
	t.Cleanup(func() {
		if g.PowerOff(); t.Failed() {
			console, _ := os.ReadFile(g.console)
			t.Logf("the guest's console:\n%s", console)
		}
	})
	return g
}

// PowerOn starts the machine on its disk.
func (g *Guest) PowerOn(t testing.TB) {
	t.Helper()
	g.machine = exec.CommandContext(context.WithoutCancel(t.Context()), "qemu-system-x86_64", "-accel", "tcg,tb-size=512", "-m", "3G", "-nodefaults", "-display", "none",
		"-serial", "file:"+g.console, "-kernel", g.kernel,
		// With "quiet", a second boot can hang before it mounts its root, and leaves nothing to read.
		"-append", "root=/dev/nvme0n1 rw rootwait init=/init console=ttyS0 mitigations=off tsc=reliable nosoftlockup init_on_alloc=0",
		// The kernel has NVMe built in, and so needs no initrd.
		"-drive", "id=disk,if=none,format=raw,cache=unsafe,file="+g.disk, "-device", "nvme,drive=disk,serial=1",
		"-netdev", "tap,id=link,ifname=tap0,script=no,downscript=no", "-device", "virtio-net-pci,netdev=link,romfile=")
	g.machine.Stderr = os.Stderr
	controlplane.DieWithParent(g.machine)
	must(t, g.machine.Start())
}

// PowerOff cuts the power.
func (g *Guest) PowerOff() {
	_ = g.machine.Process.Kill()
	_ = g.machine.Wait()
}

func run(t testing.TB, program string, args ...string) {
	t.Helper()
	must(t, controlplane.Run(t.Context(), program, args...))
}

func listen(t testing.TB, port string) net.Listener {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", hostAddress+":"+port)
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

// relay lets the guest reach a server that listens on loopback.
func relay(t testing.TB, server string) (address string) {
	t.Helper()
	listener := listen(t, "0")
	pipe := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		to.Close()
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			upstream, err := new(net.Dialer).DialContext(t.Context(), "tcp", server)
			if err != nil {
				client.Close()
				continue
			}
			go pipe(upstream, client)
			go pipe(client, upstream)
		}
	}()
	return listener.Addr().String()
}
