package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/kubectl-fleet/kubectl-fleet/actions"
	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/fleet"
	"github.com/kubectl-fleet/kubectl-fleet/internal/selection"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/kubeconfig"
)

func (a *app) selection() selection.Selection {
	return selection.Selection{Config: a.config, Context: a.cluster.Context, Contexts: a.cluster.Contexts,
		Sets: a.cluster.clustersets, Namespace: a.namespace(), Warn: a.Warn}
}

// readKubeconfig may be called only once, since the file may be a pipe. Its transports refuse writes where they are not allowed.
func (a *app) readKubeconfig(namespace string) (*kubeconfig.Config, error) {
	options := a.cluster.Options
	options.ReadOnly, options.Namespace = a.readOnly(), namespace
	loaded, err := kubeconfig.Load(options)
	if err != nil {
		return nil, err
	}
	_, unmatched, err := a.config.Match(a.write.protect, loaded.Names())
	if err != nil {
		return nil, fmt.Errorf("--protect: %w", err)
	}
	for _, pattern := range unmatched {
		a.Warn(fmt.Sprintf("--protect %q matches no context", pattern))
	}
	return loaded, nil
}

// realFleet is the contexts that the flags choose or, failing those, the configuration.
func (a *app) realFleet(wanted selection.Selection) (*fleet.Fleet, error) {
	if wanted.Context != "" && len(wanted.Contexts) > 0 {
		return nil, errors.New("--context and --contexts cannot be combined; use one of them")
	}
	loaded, err := a.readKubeconfig(wanted.Namespace)
	if err == nil {
		err = wanted.Choose(loaded)
	}
	if err != nil {
		return nil, err
	}
	return fleet.FromKubeconfig(loaded, wanted)
}

// namespace is the only one to read, and is empty for all. As in kubectl, -A beats -n.
func (a *app) namespace() string {
	if a.cluster.allNamespaces {
		return ""
	}
	return a.cluster.Namespace
}

// readOnly reports in which contexts writes are refused. The flag wins, also as --read-only=false.
func (a *app) readOnly() func(context string) bool {
	if a.write.readOnly || a.flags.Changed("read-only") {
		return func(string) bool { return a.write.readOnly }
	}
	return a.config.Matcher(a.config.ReadOnly)
}

// protected reports in which contexts any change needs the context's name typed. The flag adds to
// the configuration, since naming one context is no reason to expose another.
func (a *app) protected() func(context string) bool {
	byFlag, byConfig := a.config.Matcher(a.write.protect), a.config.Matcher(a.config.Protect)
	return func(context string) bool { return byFlag(context) || byConfig(context) }
}

func (a *app) diagnosisOptions() engine.Options {
	flags, file := a.thresholds, a.config.Thresholds
	return engine.Options{
		LagThreshold:     cmp.Or(flags.Lag, file.Lag),
		SilenceThreshold: cmp.Or(flags.Silence, file.Silence),
		Grace:            cmp.Or(flags.Grace, file.Grace),
		NoLogs:           a.noLogs,
		ConnectionFlags:  a.cluster.PrintableArgs(),
	}
}

// newPlanner reaches no context yet.
func (a *app) newPlanner() *actions.Planner {
	return actions.New(actions.Options{Protected: a.protected(), RequestTimeout: a.cluster.requestTimeout, ConnectionFlags: a.cluster.PrintableArgs()})
}

// warnOfInterrupted is for commands without the live view, which shows these itself.
func (a *app) warnOfInterrupted() {
	for _, message := range a.newPlanner().Interrupted() {
		a.Warn(message)
	}
}
