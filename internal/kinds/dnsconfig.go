package kinds

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

func init() {
	for r, key := range map[Resource]Key{
		CoreDNSConfigs:       {"kube-system", "coredns"},
		CoreDNSCustomConfigs: {"kube-system", "coredns-custom"},
		RKE2DNSConfigs:       {"kube-system", "rke2-coredns-rke2-coredns"},
		OpenShiftDNSConfigs:  {"openshift-dns", "dns-default"},
		KubeDNSConfigs:       {"kube-system", "kube-dns"},
		NodeLocalDNSConfigs:  {"kube-system", "node-local-dns"},
		KubesprayDNSConfigs:  {"kube-system", "nodelocaldns"},
	} {
		declareConfigMap(r, key, OnDemand, (*Converter).dnsConfig)
	}
}

// ClustersetDomain is the DNS zone of imported Services.
const ClustersetDomain = "clusterset.local"

// DNSConfig is what a ConfigMap of the cluster's DNS says about ClustersetDomain.
type DNSConfig struct {
	Meta
	// Files are its keys, in order.
	Files []DNSFile
}

// DNSFile is a Corefile, a file that one can import, or kube-dns's stubDomains.
type DNSFile struct {
	Name string
	// Clusterset is set when it names the zone outside a comment.
	Clusterset bool
	// Forwards are the servers to which a server block for the zone forwards.
	Forwards []string
	// Upstream are the servers to which the root zone's block forwards, and Internal those of any other block.
	Upstream, Internal []string
	// Imports are the patterns of its import directives.
	Imports []string
}

func (c *Converter) dnsConfig(m *corev1.ConfigMap) *DNSConfig {
	config := &DNSConfig{Meta: c.meta(&m.ObjectMeta)}
	for _, name := range slices.Sorted(maps.Keys(m.Data)) {
		config.Files = append(config.Files, readDNSFile(name, m.Data[name]))
	}
	return config
}

func readDNSFile(name, text string) DNSFile {
	file := DNSFile{Name: name}
	depth, forwards := 0, &file.Internal
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		// A rewrite rule escapes its dots.
		names := strings.Contains(strings.ReplaceAll(line, `\`, ""), ClustersetDomain)
		file.Clusterset = file.Clusterset || names
		fields := strings.Fields(strings.NewReplacer("{", " ", "}", " ").Replace(line))
		switch {
		case len(fields) == 0:
		case fields[0] == "import" && len(fields) > 1:
			file.Imports = append(file.Imports, fields[1])
		case depth == 0 && names:
			forwards = &file.Forwards
		case depth == 0 && (fields[0] == "." || strings.HasPrefix(fields[0], ".:")):
			forwards = &file.Upstream
		case depth == 0:
			forwards = &file.Internal
		case fields[0] == "forward" && len(fields) > 2:
			*forwards = append(*forwards, fields[2:]...)
		}
		depth += strings.Count(line, "{") - strings.Count(line, "}")
	}
	return file
}
