package volumes

import (
	"testing"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

func TestEachDriverFindsItsOwnPodsAndNoOthers(t *testing.T) {
	workloads := map[string]kinds.Key{
		"ebs.csi.aws.com":               {Namespace: "kube-system", Name: "DaemonSet/ebs-csi-node"},
		"efs.csi.aws.com":               {Namespace: "kube-system", Name: "DaemonSet/efs-csi-node"},
		"pd.csi.storage.gke.io":         {Namespace: "kube-system", Name: "DaemonSet/pdcsi-node"},
		"disk.csi.azure.com":            {Namespace: "kube-system", Name: "DaemonSet/csi-azuredisk-node"},
		"file.csi.azure.com":            {Namespace: "kube-system", Name: "DaemonSet/csi-azurefile-node"},
		"rook-ceph.rbd.csi.ceph.com":    {Namespace: "rook-ceph", Name: "DaemonSet/csi-rbdplugin"},
		"rook-ceph.cephfs.csi.ceph.com": {Namespace: "rook-ceph", Name: "DaemonSet/csi-cephfsplugin"},
		"driver.longhorn.io":            {Namespace: "longhorn-system", Name: "Deployment/csi-attacher"},
		"nfs.csi.k8s.io":                {Namespace: "kube-system", Name: "DaemonSet/csi-nfs-node"},
		"csi.vsphere.vmware.com":        {Namespace: "vmware-system-csi", Name: "DaemonSet/vsphere-csi-node"},
		"csi.hetzner.cloud":             {Namespace: "kube-system", Name: "DaemonSet/hcloud-csi-node"},
		"cinder.csi.openstack.org":      {Namespace: "kube-system", Name: "DaemonSet/csi-cinder-nodeplugin"},
		"csi.trident.netapp.io":         {Namespace: "trident", Name: "DaemonSet/trident-node-linux"},
		"rancher.io/local-path":         {Namespace: "kube-system", Name: "Deployment/local-path-provisioner"},
		"k8s.io/minikube-hostpath":      {Namespace: "kube-system", Name: "Pod/storage-provisioner"},

		"cluster.local/nfs-subdir-external-provisioner": {Namespace: "default", Name: "Deployment/nfs-subdir-external-provisioner"},
	}
	for driver := range workloads {
		for owner, workload := range workloads {
			if got := isNamedAfter(workload, driver); got != (owner == driver) {
				t.Errorf("%s is named after %s: %t", workload, driver, got)
			}
		}
	}
}
