package kinds

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// Network is what a pod template says about the requests that its pods make and take.
type Network struct {
	Calls []Call
	// Unusual is nil for nearly every template.
	Unusual *UnusualNetwork
	// Program is a Digest of the first container's command, and of its image without the tag.
	Program uint32
	// Unprobed is set when no container has a readiness probe, and NoPreStop when none has that hook.
	Unprobed, NoPreStop bool
	HostNetwork         bool
	// EnvFrom is set when variables come from ConfigMaps or Secrets, so that it may call more than we know.
	EnvFrom bool
}

// UnusualNetwork is the part of Network that few templates have.
type UnusualNetwork struct {
	// DNSPolicy is set unless it sends queries to the cluster's DNS. ClusterFirst does not, on the host's network.
	DNSPolicy             corev1.DNSPolicy
	Nameservers, Searches []string
	// Redefined are the variables that one container defines twice, with different values.
	Redefined []string
	// Shadowed are the addresses in the definitions that lose.
	Shadowed []Call
	// Listens are ports that the command or a variable gives to listen on, and that no container declares.
	Listens []int32
}

// Settings returns Unusual, or its zero value.
func (n *Network) Settings() UnusualNetwork {
	return ptr.Deref(n.Unusual, UnusualNetwork{})
}

func (c *Converter) network(namespace string, spec *corev1.PodSpec) Network {
	n, u := Network{HostNetwork: spec.HostNetwork, Unprobed: true, NoPreStop: true}, UnusualNetwork{}
	n.Calls, u.Shadowed = c.calls(namespace, spec)
	for i := range spec.Containers {
		container := &spec.Containers[i]
		if i == 0 {
			name := container.Image[strings.LastIndexByte(container.Image, '/')+1:]
			name, _, _ = strings.Cut(strings.Replace(name, "@", ":", 1), ":")
			n.Program = uint32(Digest(name + " " + strings.Join(container.Command, " ")))
		}
		n.Unprobed = n.Unprobed && container.ReadinessProbe == nil
		n.NoPreStop = n.NoPreStop && (container.Lifecycle == nil || container.Lifecycle.PreStop == nil)
		n.EnvFrom = n.EnvFrom || len(container.EnvFrom) > 0
		u.Redefined, u.Listens = append(u.Redefined, redefined(container.Env)...), append(u.Listens, undeclaredPorts(container)...)
	}
	if policy := spec.DNSPolicy; policy == corev1.DNSDefault || policy == corev1.DNSNone {
		u.DNSPolicy = policy
	} else if spec.HostNetwork && policy != corev1.DNSClusterFirstWithHostNet {
		u.DNSPolicy = corev1.DNSClusterFirst
	}
	if config := spec.DNSConfig; config != nil {
		u.Nameservers, u.Searches = slices.Clone(config.Nameservers), slices.Clone(config.Searches)
	}
	if u.DNSPolicy != "" || len(u.Nameservers)+len(u.Searches)+len(u.Redefined)+len(u.Listens) > 0 {
		n.Unusual = new(u)
	}
	return n
}

// redefined leaves out a definition that builds on the earlier one, as in PATH=$(PATH):/bin.
func redefined(env []corev1.EnvVar) (names []string) {
	values := make(map[string]string, len(env))
	for _, variable := range env {
		if earlier, defined := values[variable.Name]; defined && earlier != variable.Value &&
			!strings.Contains(variable.Value, "$("+variable.Name+")") && !slices.Contains(names, variable.Name) {
			names = append(names, variable.Name)
		}
		values[variable.Name] = variable.Value
	}
	return names
}

// undeclaredPorts finds "--port 80", "HTTP_PORT=80" and "listen=:80".
func undeclaredPorts(container *corev1.Container) (ports []int32) {
	note := func(before, number string) {
		port, err := strconv.ParseUint(number, 10, 16)
		if err != nil || port == 0 || slices.ContainsFunc(container.Ports, func(p corev1.ContainerPort) bool { return p.ContainerPort == int32(port) }) {
			return
		}
		host, colon := strings.CutSuffix(before, ":")
		anyAddress := colon && slices.Contains([]string{"", "0.0.0.0", "*", "+", "[::]"}, host[strings.LastIndexAny(host, "=/ ")+1:])
		if (anyAddress || strings.HasSuffix(strings.ToLower(strings.TrimRight(before, "= ")), "port")) && !slices.Contains(ports, int32(port)) {
			ports = append(ports, int32(port))
		}
	}
	var previous string
	read := func(word string) {
		before := strings.TrimRight(word, "0123456789")
		if number := word[len(before):]; number != "" {
			note(previous+" "+before, number)
		}
		previous = word
	}
	for word := range strings.FieldsSeq(strings.Join(slices.Concat(container.Command, container.Args), " ")) {
		read(word)
	}
	for _, variable := range container.Env {
		previous = variable.Name
		read(variable.Value)
	}
	return ports
}
