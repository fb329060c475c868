package recording

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/safe"
)

const (
	withheld       = "[not recorded]"
	loginWithheld  = "the login failed; a credential plugin's output is not recorded"
	lastAppliedKey = "last-applied-configuration"
)

var (
	urlUser  = regexp.MustCompile(`(://)[^/\s"]*@`)
	urlQuery = regexp.MustCompile(`(://[^\s"?#]*)[?#][^\s"]*`)
	// pluginError is how client-go and login.Error begin a credential plugin's failure.
	pluginError = regexp.MustCompile(`(?is)(getting credentials|login needed): .*`)
	// secretField is a line of a diff whose value, on that line or nested under it, is never recorded.
	secretField = regexp.MustCompile(`^[-+ ][ -]*"?(env|data|stringData|[^\s:]*` + lastAppliedKey + `)"?:`)
)

// scrub returns e without what the screen may show and a file may not hold. It does not modify e.
func scrub(e event.Event) event.Event {
	switch {
	case e.Cluster != nil:
		e.Cluster = scrubCluster(*e.Cluster)
	case e.Finding != nil:
		e.Finding = scrubFinding(*e.Finding)
	case e.Action != nil:
		a := *e.Action
		a.Diff, a.Message = scrubDiff(a.Diff), scrubError(a.Message)
		e.Action = &a
	}
	return e
}

func scrubFinding(f event.Finding) *event.Finding {
	f.Summary, f.Brief = scrubURLs(f.Summary), scrubURLs(f.Brief)
	f.Evidence, f.Inferred, f.Changes = slices.Clone(f.Evidence), slices.Clone(f.Inferred), slices.Clone(f.Changes)
	for _, texts := range [][]string{f.Evidence, f.Inferred} {
		for i, text := range texts {
			texts[i] = scrubURLs(text)
		}
	}
	for i, change := range f.Changes {
		f.Changes[i].ChangeCause = scrubError(change.ChangeCause)
	}
	return &f
}

func scrubCluster(c event.Cluster) *event.Cluster {
	fromLogin := c.Cause == event.CausePlugin || c.State == event.LoginNeeded
	message := func(text string, fromLogin bool) string {
		if fromLogin && text != "" {
			return loginWithheld
		}
		return scrubError(text)
	}
	c.Server = scrubURLs(c.Server)
	if !hasURL(c.Server) {
		c.Server = c.Server[strings.LastIndexByte(c.Server, '@')+1:]
	}
	// A cluster's message may quote its gaps.
	c.Message = message(c.Message, fromLogin || slices.ContainsFunc(c.Gaps, func(gap event.Gap) bool { return gap.Reason == event.CausePlugin }))
	c.Gaps, c.Unchecked = slices.Clone(c.Gaps), slices.Clone(c.Unchecked)
	for _, gaps := range [][]event.Gap{c.Gaps, c.Unchecked} {
		for i, gap := range gaps {
			gaps[i].Message = message(gap.Message, fromLogin || gap.Reason == event.CausePlugin)
		}
	}
	return &c
}

func hasURL(text string) bool { return strings.Contains(text, "://") }

func scrubURLs(text string) string {
	if !hasURL(text) {
		return text
	}
	return urlQuery.ReplaceAllString(urlUser.ReplaceAllString(text, "$1"), "$1")
}

func scrubError(text string) string {
	return safe.Mask(scrubURLs(pluginError.ReplaceAllLiteralString(text, loginWithheld)))
}

// scrubDiff takes the values of environments, Secrets and last-applied annotations out of a YAML diff.
func scrubDiff(diff string) string {
	var kept []string
	hideBelow := -1
	for text := range strings.SplitSeq(diff, "\n") {
		depth := len(text) - len(strings.TrimLeft(text[min(1, len(text)):], " -"))
		if hideBelow >= 0 && (depth > hideBelow || depth == len(text) && text != "") {
			continue
		}
		hideBelow = -1
		field := secretField.FindString(text)
		switch {
		case field == "":
			kept = append(kept, scrubURLs(text))
		case strings.Contains(field, lastAppliedKey):
			hideBelow = depth
		default:
			hideBelow = depth
			kept = append(kept, field+" "+withheld)
		}
	}
	return strings.Join(kept, "\n")
}
