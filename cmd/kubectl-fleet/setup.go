package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-fleet/kubectl-fleet/internal/output/rbac"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/kubeconfig"
)

func newRBACCommand(a *app) *cobra.Command {
	var actions bool
	var namespace string
	cmd := &cobra.Command{
		Use:   "rbac",
		Short: "Print the minimal ClusterRole that the plugin needs",
		Long: `Prints a ClusterRole that is enough to watch everything or, with -n, a Role for one
namespace, which cannot see nodes and volumes. Neither grants anything on Secrets.`,
		Example: `  # Create the role, and give it to a group
  kubectl fleet rbac | kubectl apply -f -
  kubectl create clusterrolebinding on-call --clusterrole ` + rbac.ClusterRole(false).Name + ` --group on-call

  # The same for a team that has only its own namespace
  kubectl fleet rbac -n shop | kubectl apply -f -
  kubectl create rolebinding on-call -n shop --role ` + rbac.ClusterRole(false).Name + ` --group shop`,
		Args:        noArguments,
		Annotations: map[string]string{withoutConfig: "true"},
		RunE: func(cmd *cobra.Command, _ []string) error {
			manifest, err := yaml.Marshal(rbac.ClusterRole(actions))
			if cmd.Flags().Changed("namespace") {
				// An empty -n, as from an unset variable, must not give a role for the whole cluster.
				if err := kubeconfig.CheckNamespace(namespace); err != nil {
					return err
				}
				manifest, err = yaml.Marshal(rbac.Role(namespace, actions))
			}
			if err == nil {
				_, err = a.Out.Write(manifest)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&actions, "actions", false, "Also allow the actions, and undoing them")
	cmd.Flags().StringVarP(&namespace, "namespace", "n", "", "Print a Role for the namespace with this `name`")
	return cmd
}

// release is set by the linker in a release build.
var release string

// version is the release or, after "go build" or "go install", what Go stamped from the module or the checkout.
func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "v0.0.0-devel"
}

func (a *app) printVersion() error {
	return a.Say(fmt.Sprintf("%s %s (%s, %s/%s)", displayName, version(), runtime.Version(), runtime.GOOS, runtime.GOARCH))
}

func newVersionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:         "version",
		Short:       "Print the plugin's version",
		Example:     "  kubectl fleet version",
		Args:        noArguments,
		Annotations: map[string]string{withoutConfig: "true"},
		RunE:        func(*cobra.Command, []string) error { return a.printVersion() },
	}
}
