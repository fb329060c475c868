package kinds

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"strings"
)

func init() {
	declareJSON(CSRs, ResourceInfo{Group: "certificates.k8s.io", Plural: "certificatesigningrequests", Short: "csr", Kind: "CertificateSigningRequest",
		Access: OnDemand}, (*csrJSON).slim)
}

// CSR is a CertificateSigningRequest. Neither the request nor the certificate is kept.
type CSR struct {
	Meta
	// Node is set when a kubelet asks for the certificate with which it logs in.
	Node                     string
	Approved, Denied, Issued bool
}

type csrJSON struct {
	jsonObject
	Spec   struct{ SignerName, Username, Request string }
	Status struct {
		Certificate string
		Conditions  jsonConditions
	}
}

func (o *csrJSON) slim() *CSR {
	conditions := o.Status.Conditions.slim()
	csr := &CSR{Meta: o.meta(), Approved: conditions.Get("Approved").Type != "", Denied: conditions.Get("Denied").Type != "", Issued: o.Status.Certificate != ""}
	if o.Spec.SignerName != "kubernetes.io/kube-apiserver-client-kubelet" {
		return csr
	}
	// A kubelet whose certificate has expired asks as the bootstrap user, and only the request names its node.
	for _, name := range []string{o.Spec.Username, commonName(o.Spec.Request)} {
		if node, is := strings.CutPrefix(name, "system:node:"); is {
			csr.Node = node
		}
	}
	return csr
}

func commonName(encoded string) string {
	text, _ := base64.StdEncoding.DecodeString(encoded)
	if block, _ := pem.Decode(text); block != nil {
		if request, err := x509.ParseCertificateRequest(block.Bytes); err == nil {
			return request.Subject.CommonName
		}
	}
	return ""
}
