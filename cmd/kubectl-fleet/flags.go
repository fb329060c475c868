package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/kubeconfig"
	"github.com/kubectl-fleet/kubectl-fleet/tui"
)

// clusterFlags say which clusters to reach, and as whom.
type clusterFlags struct {
	kubeconfig.Options

	clustersets   []string
	allNamespaces bool
	// requestTimeout is 0 unless the flag is given.
	requestTimeout time.Duration
}

// addClusterFlags gives cmd the flags of a command that reaches clusters.
func (a *app) addClusterFlags(cmd *cobra.Command) {
	c := &a.cluster
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	c.AddFlags(flags)
	flags.StringArrayVar(&c.clustersets, "clusterset", nil, "Contexts that share exports, as `NAME=a,b`; repeat it for each set")
	flags.BoolVarP(&c.allNamespaces, "all-namespaces", "A", false, "Use every namespace, as is the default")
	flags.Var(&duration{&c.requestTimeout}, "request-timeout", "The longest that status may take (default: while lists make progress, up to 5m)")
	flags.Lookup("contexts").Usage = "Contexts to use, as a `list` of names, globs, /regex/, @groups and ^exclusions (default all)"
	setSection(flags, sectionKubectl)
	for _, name := range []string{"kubeconfig", "context", "contexts", "clusterset", "namespace", "all-namespaces", "request-timeout", "in-cluster"} {
		_ = flags.SetAnnotation(name, sectionAnnotation, []string{sectionCluster})
	}
	flags.VisitAll(func(flag *pflag.Flag) { flag.Usage = strings.ToUpper(flag.Usage[:1]) + flag.Usage[1:] })
	cmd.Flags().AddFlagSet(flags)
	_ = cmd.RegisterFlagCompletionFunc("context", a.completeContext)
	_ = cmd.RegisterFlagCompletionFunc("contexts", a.completeContexts)
	_ = cmd.RegisterFlagCompletionFunc("namespace", a.completeNamespace)
}

// writeFlags limit what actions may do.
type writeFlags struct {
	readOnly bool
	protect  []string
}

// addWriteFlags gives cmd the flags of a command that can change a cluster.
func (a *app) addWriteFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&a.write.protect, "protect", nil, "Contexts in which any change needs the context's name typed, as a `list` like --contexts")
	_ = cmd.RegisterFlagCompletionFunc("protect", a.completeContexts)
}

func (a *app) addThresholdFlags(cmd *cobra.Command) {
	for _, flag := range []struct {
		name, usage string
		value       *time.Duration
	}{
		{"lag-threshold", "How long an endpoint may be late (default 5s)", &a.thresholds.Lag},
		{"silence-threshold", "How long a node may miss its heartbeats (default 25s, or more where Leases are longer)", &a.thresholds.Silence},
		{"grace", "How long a normally temporary state, such as a pod starting, stays info (default 3m)", &a.thresholds.Grace},
	} {
		cmd.Flags().Var(&positiveDuration{duration{flag.value}}, flag.name, flag.usage)
	}
	cmd.Flags().BoolVar(&a.noLogs, "no-logs", false, "Read no container's log or termination message, unless a key asks for it")
}

// lookFlags shape one look. Its paths name saved objects, to diagnose in place of clusters.
type lookFlags struct {
	output, failOn, at string
	paths              []string
	// newerThan is 0 for findings of any age.
	observe, newerThan time.Duration
}

// addLookFlags gives cmd the flags of a command that looks once, at clusters or files, and prints what.
func (a *app) addLookFlags(cmd *cobra.Command, what string) {
	a.addOutputFlag(cmd, what)
	a.addFileFlags(cmd)
	a.addASCIIFlag(cmd)
	a.addClusterFlags(cmd)
}

func (a *app) addOutputFlag(cmd *cobra.Command, what string) {
	addChoice(cmd, &a.look.output, "output", "o", "Print "+what+" in this form", "table", "wide", "json", "yaml")
}

// addStatusFlags gives cmd the flags of a command that may print a status.
func (a *app) addStatusFlags(cmd *cobra.Command) {
	a.look.failOn = string(event.Warning)
	a.addThresholdFlags(cmd)
	addChoice(cmd, &a.look.failOn, "fail-on", "", "The lowest severity that gives exit code 3", string(event.Info), string(event.Warning), string(event.Critical))
	cmd.Flags().Var(&duration{&a.look.observe}, "observe", "Keep watching for this long before printing")
	cmd.Flags().Var(&positiveDuration{duration{&a.look.newerThan}}, "newer-than", "Show and count only the findings that began within this time")
}

func (a *app) addFileFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&a.look.paths, "filename", "f", nil, "Read saved objects from `[CONTEXT=]PATH`: a file, a folder, an archive, or - for stdin")
	cmd.Flags().StringVar(&a.look.at, "at", "", "With -f, measure ages at this `time` (default: when the files were saved)")
	cmd.ValidArgsFunction = func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		if len(a.look.paths) > 0 {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
}

// morePaths takes arguments for further paths when there is a -f, as in "-f *.yaml".
func (a *app) morePaths(otherwise cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(a.look.paths) > 0 {
			a.look.paths = append(a.look.paths, args...)
			return nil
		}
		if a.look.at != "" {
			return errors.New(`--at needs saved objects, given with -f; for a recording, use "kubectl fleet replay --at"`)
		}
		return otherwise(cmd, args)
	}
}

// screenFlags shape the terminal UI.
type screenFlags struct {
	theme                string
	ascii, bell, noMouse bool
}

// addScreenFlags gives cmd the flags of a command that calls runScreen.
func (a *app) addScreenFlags(cmd *cobra.Command) {
	addChoice(cmd, &a.screen.theme, "theme", "", "The colours to draw with (default auto)", tui.Themes()...)
	a.addASCIIFlag(cmd)
	cmd.Flags().BoolVar(&a.screen.bell, "bell", false, "Ring the bell on a new critical finding")
	cmd.Flags().BoolVar(&a.screen.noMouse, "no-mouse", false, "Leave the mouse to the terminal, for selecting text")
}

func (a *app) addASCIIFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.screen.ascii, "ascii", false, "Draw with ASCII characters only")
}

// either returns a flag's value if it was given, and otherwise the configuration's.
func (a *app) either(name string, flag, configured bool) bool {
	if a.flags.Changed(name) {
		return flag
	}
	return configured
}

func (a *app) ascii() bool { return a.either("ascii", a.screen.ascii, a.config.ASCII) }

// duration is a flag that refuses a negative length of time, and reads a bare number as seconds,
// as kubectl's --request-timeout does.
type duration struct{ value *time.Duration }

func (d *duration) Type() string { return "duration" }

func (d *duration) String() string {
	if *d.value == 0 {
		return "0"
	}
	return d.value.String()
}

func (d *duration) Set(text string) error {
	value, err := clientcmd.ParseTimeout(text)
	if err != nil || value < 0 {
		return fmt.Errorf("want a length of time such as 30s or 2m, not %q", text)
	}
	*d.value = value
	return nil
}

// positiveDuration is a duration that refuses zero too.
type positiveDuration struct{ duration }

func (d *positiveDuration) Set(text string) error {
	if err := d.duration.Set(text); err != nil || *d.value == 0 {
		return fmt.Errorf("want a length of time above zero, such as 30s or 2m, not %q", text)
	}
	return nil
}

// choice is a flag that takes one of a few words.
type choice struct {
	value   *string
	allowed []string
}

// addChoice adds a flag that takes one of the allowed words, and completes them. Its default is *value.
func addChoice(cmd *cobra.Command, value *string, name, shorthand, usage string, allowed ...string) {
	cmd.Flags().VarP(&choice{value, allowed}, name, shorthand, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
}

func (c *choice) Type() string   { return strings.Join(c.allowed, "|") }
func (c *choice) String() string { return *c.value }

func (c *choice) Set(word string) error {
	if !slices.Contains(c.allowed, word) {
		return fmt.Errorf("want one of %s", strings.Join(c.allowed, ", "))
	}
	*c.value = word
	return nil
}

// dryRun is a switch that also takes kubectl's words.
type dryRun bool

func (d *dryRun) Type() string     { return "bool" }
func (d *dryRun) IsBoolFlag() bool { return true }
func (d *dryRun) String() string   { return strconv.FormatBool(bool(*d)) }

func (d *dryRun) Set(word string) error {
	switch word {
	case "true", "server", "client":
		*d = true
	case "false", "none":
		*d = false
	default:
		return errors.New("want server, client or none, or no value")
	}
	return nil
}
