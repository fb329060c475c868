package kinds

import (
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

func init() {
	declareConfigMap(IstioRoots, Key{"istio-system", "istio-ca-root-cert"}, OnDemand, (*Converter).meshTrust)
	declareConfigMap(IstioMeshConfigs, Key{"istio-system", "istio"}, OnDemand, (*Converter).meshTrust)
}

// MeshTrust is what one of Istio's ConfigMaps says about whom the cluster's proxies trust.
type MeshTrust struct {
	Meta
	// Roots has a short SHA-256 of each root's public key, which a renewed certificate keeps.
	Roots  []string
	MeshID string
	// MoreRoots is set when the mesh's configuration adds roots of its own.
	MoreRoots bool
}

var meshID = regexp.MustCompile(`\bmeshId: *["']?([\w.-]+)`)

func (c *Converter) meshTrust(m *corev1.ConfigMap) *MeshTrust {
	trust := &MeshTrust{Meta: c.meta(&m.ObjectMeta), MoreRoots: strings.Contains(m.Data["mesh"], "caCertificates:")}
	if id := meshID.FindStringSubmatch(m.Data["mesh"]); id != nil {
		trust.MeshID = id[1]
	}
	for block, rest := pem.Decode([]byte(m.Data["root-cert.pem"])); block != nil; block, rest = pem.Decode(rest) {
		if root, err := x509.ParseCertificate(block.Bytes); err == nil {
			sum := sha256.Sum256(root.RawSubjectPublicKeyInfo)
			trust.Roots = append(trust.Roots, hex.EncodeToString(sum[:6]))
		}
	}
	return trust
}
