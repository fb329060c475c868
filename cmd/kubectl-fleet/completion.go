package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/config"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/safe"
)

func newCompletionCommand(a *app) *cobra.Command {
	var dir string
	targets := []string{"shim", "bash", "zsh", "fish", "powershell"}
	cmd := &cobra.Command{
		Use:   "completion " + strings.Join(targets, "|"),
		Short: "Set up tab completion",
		Long: `"shim" writes kubectl_complete-fleet, through which kubectl's own completion reaches
"kubectl fleet" in every shell. A shell's name prints a script that completes
"kubectl-fleet", for those who run it by that name. Completion reads only the kubeconfig
and the configuration: it contacts no cluster, and starts no login.`,
		Example: `  # Complete "kubectl fleet"
  kubectl fleet completion shim

  # Complete "kubectl-fleet" in this bash
  source <(kubectl fleet completion bash)`,
		ValidArgs:   targets,
		Annotations: map[string]string{withoutConfig: "true"},
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || !slices.Contains(targets, args[0]) {
				return usageError(cmd, fmt.Errorf("completion takes one of %s", strings.Join(targets, ", ")))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			switch root := cmd.Root(); args[0] {
			case "bash":
				return root.GenBashCompletionV2(a.Out, true)
			case "zsh":
				return root.GenZshCompletion(a.Out)
			case "fish":
				return root.GenFishCompletion(a.Out, true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(a.Out)
			}
			return a.writeShim(dir)
		},
	}
	cmd.Flags().StringVar(&dir, "dir", "", "The `folder` on PATH that gets the shim (default: the one that holds kubectl-fleet)")
	_ = cmd.MarkFlagDirname("dir")
	return cmd
}

func (a *app) writeShim(dir string) error {
	if dir == "" {
		// Not os.Executable, which leads past krew's link to a folder that the next upgrade removes.
		plugin, err := exec.LookPath("kubectl-fleet")
		if err != nil {
			return fmt.Errorf("kubectl-fleet is not on PATH; put it there, or name the shim's folder with --dir: %w", err)
		}
		dir = filepath.Dir(plugin)
	}
	name, script := "kubectl_complete-fleet", "#!/bin/sh\nexec kubectl-fleet __complete \"$@\"\n"
	if runtime.GOOS == "windows" {
		name, script = name+".cmd", "@kubectl-fleet __complete %*\r\n"
	}
	path := filepath.Join(dir, name)
	if old, err := os.ReadFile(path); err == nil && string(old) != script {
		return fmt.Errorf("%s exists, and holds something else; remove it first", path)
	}
	if err := os.WriteFile(path, []byte(script), 0o755); err != nil {
		return fmt.Errorf("%w; name another folder on PATH with --dir", err)
	}
	if _, err := exec.LookPath(name); err != nil {
		a.Warn(dir + " is not on PATH, so kubectl will not find the shim")
	}
	return a.Say("Wrote " + path)
}

// completionSources are empty where a file is broken, since Tab is no time for an error.
func (a *app) completionSources() (map[string]*api.Context, *config.Config) {
	settings, err := a.loadConfig()
	if err != nil {
		settings = &config.Config{}
	}
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules, rules.WarnIfAllMissing = a.cluster.Kubeconfig, nil, false
	merged, err := rules.Load()
	if err != nil {
		return nil, settings
	}
	return merged.Contexts, settings
}

func (a *app) completeContext(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	contexts, settings := a.completionSources()
	return offer("", typed, contextWords(contexts, settings))
}

// completeContexts completes the last item of a list.
func (a *app) completeContexts(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	contexts, settings := a.completionSources()
	words := contextWords(contexts, settings)
	for group := range settings.Groups {
		words = append(words, "@"+group)
	}
	return offer(typed[:strings.LastIndexAny(typed, ",^")+1], typed, words)
}

func contextWords(contexts map[string]*api.Context, settings *config.Config) []string {
	words := slices.Collect(maps.Keys(contexts))
	for alias, name := range settings.Aliases {
		if contexts[name] != nil {
			words = append(words, alias)
		}
	}
	return words
}

func (a *app) completeNamespace(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	contexts, _ := a.completionSources()
	var namespaces []string
	for _, context := range contexts {
		namespaces = append(namespaces, context.Namespace)
	}
	return offer("", typed, namespaces)
}

func offer(prefix, typed string, words []string) ([]string, cobra.ShellCompDirective) {
	var offers []string
	for _, word := range words {
		if word != "" && word == safe.Text(word) && strings.HasPrefix(prefix+word, typed) {
			offers = append(offers, prefix+word)
		}
	}
	slices.Sort(offers)
	return slices.Compact(offers), cobra.ShellCompDirectiveNoFileComp
}
