package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/mutes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

func newMuteCommand(a *app) *cobra.Command {
	var mute mutes.Mute
	var list bool
	var reason, length string
	cmd := &cobra.Command{
		Use:   "mute [FINDING-ID]",
		Short: "Mute known findings for a while",
		Long: `Mutes the findings that match everything given, also those that open later. They stay
listed, but give no exit code 3, headline or bell. The mute is kept in a state file that
every running instance reads. A finding's ID is in "status -o json". A mute by ID does not
cover the finding once it is more severe than it was.`,
		Example: `  # A namespace, in every cluster, for a week
  kubectl fleet mute -n sandbox --for 7d --comment DATA-1234

  # One kind of problem, in the staging clusters
  kubectl fleet mute --reason ClaimPending --contexts 'staging-*'

  kubectl fleet mute --list`,
		Args:        cobra.MaximumNArgs(1),
		Annotations: map[string]string{editsMutes: "true"},
		RunE: func(cmd *cobra.Command, args []string) error {
			if !list {
				mute.Reason = event.Reason(reason)
				return a.addMute(mute, args, length)
			}
			if len(args) > 0 || slices.ContainsFunc([]string{"namespace", "reason", "name", "context", "contexts", "for", "comment"}, cmd.Flags().Changed) {
				return usageError(cmd, errors.New("--list shows every mute, and takes nothing that describes one"))
			}
			return a.listMutes()
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&list, "list", false, "List the mutes that are in force")
	flags.StringVarP(&mute.Namespace, "namespace", "n", "", "Findings in the namespaces that this `glob` matches")
	flags.StringVar(&mute.Name, "name", "", "Findings on the objects that this `glob` matches")
	flags.StringVar(&reason, "reason", "", "Findings with this `reason`")
	flags.StringVar(&a.cluster.Context, "context", "", "Findings in the context with this `name`")
	flags.StringArrayVar(&mute.Contexts, "contexts", nil, "Findings in these contexts, as a `list` of patterns (default all)")
	flags.StringVar(&length, "for", "8h", "How long the mute lasts, as a `duration` such as 30m or 7d")
	flags.StringVar(&mute.Comment, "comment", "", "The `text` that tells the next person why")
	_ = cmd.RegisterFlagCompletionFunc("context", a.completeContext)
	_ = cmd.RegisterFlagCompletionFunc("contexts", a.completeContexts)
	_ = cmd.RegisterFlagCompletionFunc("reason", cobra.FixedCompletions(mutes.ReasonNames(), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (a *app) addMute(mute mutes.Mute, args []string, lengthText string) error {
	// A script's unset variable must not widen a mute.
	if len(args) > 0 {
		if mute.Finding = args[0]; mute.Finding == "" {
			return errors.New(`"" is not a finding's ID; leave it out to match by other fields`)
		}
	}
	for _, name := range []string{"namespace", "name", "reason", "context"} {
		if flag := a.flags.Lookup(name); flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty; leave it out to match everything", name)
		}
	}
	if err := mute.CheckTyped(); err != nil {
		return err
	}
	length, err := mutes.ParseLength(lengthText)
	if err != nil {
		return fmt.Errorf("--for: %w", err)
	}
	if a.cluster.Context != "" {
		mute.Contexts = append(mute.Contexts, a.cluster.Context)
	}
	if err := a.checkMutedContexts(mute.Contexts); err != nil {
		return err
	}
	if mute, err = a.config.Lasting.Add(mute, length); err != nil {
		return err
	}
	return a.Say(fmt.Sprintf("Muted %s, until %s. To lift it: %s unmute %s", mute.Scope(a.config.Name), words.Timestamp(mute.Until), displayName, mute.ID))
}

// checkMutedContexts only warns of a context that is unknown, since it may be a dump's or another kubeconfig's.
func (a *app) checkMutedContexts(patterns []string) error {
	if len(patterns) == 0 {
		return nil
	}
	var names []string
	a.cluster.Kubeconfig = a.flags.Lookup("kubeconfig").Value.String()
	if loaded, err := a.readKubeconfig(""); err == nil {
		names = loaded.Names()
	}
	_, unmatched, err := a.config.Match(patterns, names)
	if err != nil {
		return fmt.Errorf("--contexts: %w", err)
	}
	if len(names) > 0 && len(unmatched) > 0 {
		a.Warn(fmt.Sprintf("no context of your kubeconfig matches %q", unmatched[0]))
	}
	return nil
}

func (a *app) listMutes() error {
	if _, problem := a.config.Lasting.State(); problem != nil {
		return problem
	}
	list := a.config.Lasting.List()
	if configured := a.config.ConfiguredMutes(); configured > 0 {
		a.Tell(fmt.Sprintf("%s has %s of its own, not listed here.", a.config.Path, words.Count(configured, "mute")))
	} else if len(list) == 0 {
		a.Tell("Nothing is muted.")
	}
	if len(list) == 0 {
		return nil
	}
	rows := [][]string{{"ID", "COVERS", "UNTIL", "COMMENT"}}
	for _, mute := range list {
		rows = append(rows, []string{mute.ID, mute.Scope(a.config.Name), words.Timestamp(mute.Until), mute.Comment})
	}
	return a.Table(rows)
}

func newUnmuteCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "unmute ID...",
		Short: "Lift mutes",
		Long: `Lifts the mutes with these IDs, which "mute --list" shows. The ID of a finding lifts the
mutes that were made with it. Mutes in the configuration file are lifted by editing that.`,
		Example:     `  kubectl fleet unmute k3vq7d`,
		Args:        cobra.MinimumNArgs(1),
		Annotations: map[string]string{editsMutes: "true"},
		RunE: func(_ *cobra.Command, ids []string) error {
			lifted, err := a.config.Lasting.Lift(ids...)
			if err != nil {
				return fmt.Errorf("%w; see %q", err, displayName+" mute --list")
			}
			for _, mute := range lifted {
				if err := a.Say("Unmuted " + mute.Scope(a.config.Name) + "."); err != nil {
					return err
				}
			}
			return nil
		},
	}
}
