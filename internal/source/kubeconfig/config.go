// Package kubeconfig loads and selects contexts, and gives each an authenticated transport. It
// never prompts, and uses a pod's own service account only when asked to.
package kubeconfig

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/kubectl-fleet/kubectl-fleet/internal/source/login"
)

// flagContext names the context that --server makes when the kubeconfig has none.
const flagContext = "default"

// Config is the merged kubeconfig. Its contexts are safe for concurrent use, and its own methods are not.
type Config struct {
	options       Options
	rules         *clientcmd.ClientConfigLoadingRules
	logins        *login.Manager
	names, chosen []string
	current       string
	// missingSince is when each of names was first not found in the files.
	missingSince map[string]time.Time
	// origins are the files in which names were last found.
	origins map[string]string

	mu       sync.Mutex
	merged   *api.Config
	stamp    string
	contexts map[string]*Context
	// lost says why a context that has left the files is still listed.
	lost map[string]string
}

// Load reads the kubeconfig. It contacts no server and runs no plugin.
func Load(options Options) (*Config, error) {
	if err := CheckNamespace(options.Namespace); err != nil && options.Namespace != "" {
		return nil, err
	}
	if user := options.Overrides.AuthInfo; user.Impersonate == "" && (user.ImpersonateUID != "" || len(user.ImpersonateGroups) > 0) {
		return nil, errors.New("--as-group and --as-uid need a user; add --as")
	}
	if err := options.InCluster.check(); err != nil {
		return nil, err
	}
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules, rules.WarnIfAllMissing = options.Kubeconfig, nil, false
	c := &Config{options: options, rules: rules, logins: login.NewManager(options.Kuberc), contexts: map[string]*Context{},
		missingSince: map[string]time.Time{}, origins: map[string]string{}}

	paths := rules.GetLoadingPrecedence()
	where := strings.Join(paths, ", ")
	c.stamp = fileStamp(paths...)
	merged, err := c.read()
	switch {
	case !slices.ContainsFunc(paths, exists) && (err != nil || len(merged.Contexts) == 0):
		return nil, fmt.Errorf("no kubeconfig at %s; name one with --kubeconfig or KUBECONFIG, or try `kubectl fleet demo`", where)
	case err != nil:
		return nil, fmt.Errorf("cannot read the kubeconfig: %s; mend it, or name another with --kubeconfig", oneLine(err))
	case len(merged.Contexts) == 0:
		return nil, fmt.Errorf("the kubeconfig %s has no contexts; add one with `kubectl config set-context`, or try `kubectl fleet demo`", where)
	}
	c.merged, c.current, c.names = merged, merged.CurrentContext, slices.Sorted(maps.Keys(merged.Contexts))
	if c.chosen = c.names; options.Context != "" {
		c.chosen = []string{options.Context}
	}
	c.noteOrigins(merged)
	return c, nil
}

// CheckNamespace refuses a value of -n that no namespace can have as its name.
func CheckNamespace(name string) error {
	if len(validation.IsDNS1123Label(name)) > 0 {
		return fmt.Errorf("%q cannot be a namespace; give -n one name of lower-case letters, digits and dashes", name)
	}
	return nil
}

func (c *Config) read() (*api.Config, error) {
	merged, err := c.rules.Load()
	if err != nil {
		return nil, err
	}
	if len(merged.Contexts) == 0 && c.options.Overrides.ClusterInfo.Server != "" {
		merged.Contexts[flagContext], merged.CurrentContext = api.NewContext(), flagContext
	}
	return merged, c.options.InCluster.addTo(merged)
}

// latest reads the files again if they have changed. A half-written file changes nothing.
func (c *Config) latest() *api.Config {
	paths := c.rules.GetLoadingPrecedence()
	stamp := fileStamp(paths...)
	c.mu.Lock()
	defer c.mu.Unlock()
	if stamp != c.stamp && !slices.ContainsFunc(paths, isPipe) {
		c.stamp = stamp
		if merged, err := c.read(); err == nil {
			c.merged = merged
		}
	}
	return c.merged
}

// Names lists every context, sorted.
func (c *Config) Names() []string { return slices.Clone(c.names) }

// Current is the name of the current context, and may be empty.
func (c *Config) Current() string { return c.current }

// Unnamed is the context that --server made for want of any other, and empty if there is none.
func (c *Config) Unnamed() string {
	if entry := c.latest().Contexts[flagContext]; entry != nil && entry.LocationOfOrigin == "" && c.FromFiles(flagContext) {
		return flagContext
	}
	return ""
}

// KeepRetryingLogins is for a run in which nobody can be asked to log in.
func (c *Config) KeepRetryingLogins() { c.logins.KeepRetrying() }

// Choose selects these contexts, in place of Options.Context or all. Call it before Select or Context.
func (c *Config) Choose(names []string) { c.chosen = names }

// Select returns the chosen contexts. A broken one is among them, and fails when it is used.
func (c *Config) Select() (_ []*Context, err error) {
	names := c.chosen
	if flag := c.options.singleContextFlag(); flag != "" && len(names) > 1 {
		return nil, fmt.Errorf("--%s needs exactly one context, and %d are selected; choose one with --context", flag, len(names))
	}
	contexts := make([]*Context, len(names))
	for i, name := range names {
		if contexts[i], err = c.Context(name); err != nil {
			return nil, err
		}
	}
	return contexts, nil
}

// Context returns one context by name, selected or not. Flags that name a server or a credential
// apply only to the one selected context.
func (c *Config) Context(name string) (*Context, error) {
	if !slices.Contains(c.names, name) {
		return nil, fmt.Errorf("the kubeconfig has no context %q; list them with `kubectl config get-contexts`", name)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if context := c.contexts[name]; context != nil {
		return context, nil
	}
	context := &Context{name: name, config: c, overrides: c.overridesFor(name)}
	context.readOnly = c.options.ReadOnly != nil && c.options.ReadOnly(name)
	context.adopt(c.merged)
	c.contexts[name] = context
	return context, nil
}

func (c *Config) overridesFor(name string) *clientcmd.ConfigOverrides {
	own := Options{Overrides: c.options.Overrides}
	own.Overrides.Context.Namespace = c.options.Namespace
	if !slices.Equal(c.chosen, []string{name}) {
		for _, flag := range own.singleContextFlags() {
			*flag.value = ""
		}
	}
	return &own.Overrides
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, os.ErrNotExist)
}

// isPipe is true of a file whose second read would find nothing, or wait for ever.
func isPipe(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&os.ModeNamedPipe != 0
}

// fileStamp changes when any of the regular files does.
func fileStamp(paths ...string) string {
	var stamp strings.Builder
	for _, path := range paths {
		if path == "" {
			continue
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			fmt.Fprint(&stamp, info.ModTime().UnixNano(), info.Size(), info.Mode())
		}
		stamp.WriteByte(';')
	}
	return stamp.String()
}

func oneLine(err error) string { return strings.Join(strings.Fields(err.Error()), " ") }
