package login

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	execauth "k8s.io/client-go/plugin/pkg/client/auth/exec"
	"k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/homedir"
)

type preference struct {
	Policy    api.PolicyType `json:"credentialPluginPolicy"`
	Allowlist []struct {
		Command string `json:"command"`
		// Name is what kubectl 1.35 calls the command.
		Name string `json:"name"`
	} `json:"credentialPluginAllowlist"`
}

// readPolicy reads kubectl's credential plugin policy. One that cannot be read is an error, which
// keeps every plugin from running.
func readPolicy(path string) (api.PluginPolicy, error) {
	if os.Getenv("KUBERC") == "off" || os.Getenv("KUBECTL_KUBERC") == "false" {
		return api.PluginPolicy{}, nil
	}
	named := cmp.Or(path, os.Getenv("KUBERC"))
	path = cmp.Or(named, filepath.Join(homedir.HomeDir(), ".kube", "kuberc"))
	data, err := os.ReadFile(path)
	if named == "" && errors.Is(err, fs.ErrNotExist) {
		return api.PluginPolicy{}, nil
	}
	var policy api.PluginPolicy
	if err == nil {
		policy, err = parsePolicy(data)
	}
	if err != nil {
		return policy, fmt.Errorf("no credential plugin runs until the policy in %s can be read: %w", path, err)
	}
	return policy, nil
}

// parsePolicy takes the first document that states a policy.
func parsePolicy(data []byte) (api.PluginPolicy, error) {
	for documents := utilyaml.NewYAMLToJSONDecoder(bytes.NewReader(data)); ; {
		var p preference
		if err := documents.Decode(&p); errors.Is(err, io.EOF) {
			return api.PluginPolicy{}, nil
		} else if err != nil {
			return api.PluginPolicy{}, err
		}
		policy := api.PluginPolicy{PolicyType: p.Policy}
		for _, entry := range p.Allowlist {
			policy.Allowlist = append(policy.Allowlist, api.AllowlistEntry{Command: cmp.Or(entry.Command, entry.Name)})
		}
		if policy.PolicyType != "" || policy.Allowlist != nil {
			policy.PolicyType = cmp.Or(policy.PolicyType, api.PluginPolicyAllowAll)
			return policy, execauth.ValidatePluginPolicy(policy)
		}
	}
}

// permit matches as kubectl does: by the name as written, or by the file that it resolves to.
func permit(policy api.PluginPolicy, command string) error {
	if policy.PolicyType == "" || policy.PolicyType == api.PluginPolicyAllowAll {
		return nil
	}
	resolved, lookErr := exec.LookPath(command)
	for _, entry := range policy.Allowlist {
		if entry.Command == filepath.Clean(command) {
			return nil
		}
		if allowed, err := exec.LookPath(entry.Command); err == nil && lookErr == nil && allowed == resolved {
			return nil
		}
	}
	return fmt.Errorf("%s is not allowed by kuberc's credentialPluginPolicy (%s)", command, policy.PolicyType)
}
