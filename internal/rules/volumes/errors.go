package volumes

import (
	"slices"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/signatures"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/pods"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/safe"
)

// storageError is an error text of a driver, a controller or the kubelet.
type storageError struct {
	text string
	// Either an Event has it, or the status that source names.
	event  *kinds.CoreEvent
	source string
	// match has no Cause if the text is not recognised.
	match signatures.Result
}

func errorsIn(events []*kinds.CoreEvent) []storageError {
	errors := make([]storageError, len(events))
	for i, e := range events {
		errors[i] = storageError{text: e.Message, event: e}
	}
	return errors
}

// bestError takes errors with the latest first. A recognised one beats a quoted one, and that a bare timeout.
// It returns nil if there is none.
func bestError(place signatures.Place, errors []storageError, driver, node string) *storageError {
	// The kubelet sends at most one Event in five minutes for a pod that has had many.
	const mostErrors, outlived = 8, kinds.Time(15 * time.Minute / time.Second)
	var best *storageError
	var newest kinds.Time
	for _, e := range errors[:min(len(errors), mostErrors)] {
		e.match, _ = signatures.Match(place, e.text, signatures.Fact{Name: "driver", Value: driver}, signatures.Fact{Name: "node", Value: node},
			signatures.Fact{Name: "error", Value: gist(e.text)})
		if e.event != nil && e.event.Last != 0 {
			if newest = max(newest, e.event.Last); e.match.Passes && newest-e.event.Last > outlived {
				continue
			}
		}
		if e.text != "" && (best == nil || e.rank() > best.rank()) {
			best = &e
		}
	}
	return best
}

func (e *storageError) rank() int {
	return slices.Index([]bool{e.match.Generic, e.match.Cause == "", true}, true)
}

// vague reports whether the error, if there is one, leaves open what is wrong.
func (e *storageError) vague() bool { return e == nil || e.match.Generic }

// explain leaves the error itself to the symptom's evidence, which has it whatever the cause.
func (e *storageError) explain() rule.Explanation {
	const briefLength = 60
	switch {
	case e == nil:
		return rule.Explanation{}
	case e.match.Cause == "":
		return rule.Explanation{Cause: causes.DriverError, Brief: safe.Clip(gist(e.text), briefLength), Because: `of the error "` + gist(e.text) + `"`,
			Advice: "Fix what the error names, and read the driver's log for more. It is retried by itself, at most five minutes apart."}
	}
	return rule.Explanation{Cause: e.match.Cause, Lasting: !e.match.Passes, Brief: e.match.Brief, Because: e.match.Because, Advice: e.match.Advice}
}

func (e *storageError) evidence() []string {
	switch {
	case e == nil:
		return nil
	case e.event != nil:
		return []string{quote.Event(e.event)}
	}
	return []string{e.source + ": " + e.text}
}

// gist is the part of an error that says what went wrong. Each layer wraps the one below, so that is its end.
func gist(text string) string {
	const most = 200
	text = strings.Join(strings.Fields(text), " ")
	for _, wrapper := range []string{`" : `, " desc = ", "Output: "} {
		if at := strings.LastIndex(text, wrapper); at >= 0 && at+len(wrapper) < len(text) {
			text = text[at+len(wrapper):]
		}
	}
	return pods.ExcerptOf(text, most)
}

var (
	provisioningEvents         = rule.WatchEvents(kinds.PVCs, "Provisioning")
	externalProvisioningEvents = rule.WatchEvents(kinds.PVCs, "ExternalProvisioning")
	provisioningFailedEvents   = rule.WatchEvents(kinds.PVCs, "ProvisioningFailed")
	driverEvents               = rule.WatchEvents(kinds.PVCs, "ExternalProvisioning", "Provisioning", "ProvisioningFailed")
	bindingEvents              = rule.WatchEvents(kinds.PVCs, "FailedBinding", "VolumeMismatch")
	waitForFirstConsumerEvents = rule.WatchEvents(kinds.PVCs, "WaitForFirstConsumer")
	lostEvents                 = rule.WatchEvents(kinds.PVCs, "ClaimLost", "ClaimMisbound")
	resizeEvents               = rule.WatchEvents(kinds.PVCs, "ExternalExpanding", "Resizing", "FileSystemResizeRequired", "VolumeResizeFailed", "FileSystemResizeFailed")
	podResizeEvents            = rule.WatchEvents(kinds.Pods, "FileSystemResizeFailed", "VolumeResizeFailed")
	reclaimEvents              = rule.WatchEvents(kinds.PVs, "VolumeFailedDelete", "VolumeFailedRecycle")
	setUpEvents                = rule.WatchEvents(kinds.Pods, "FailedAttachVolume", "FailedMount", "FailedMapVolume", ownershipEvent)
)

const ownershipEvent = "VolumePermissionChangeInProgress"

// latest is the first of some Events that is wanted, or nil.
func latest(events []*kinds.CoreEvent, wanted func(*kinds.CoreEvent) bool) *kinds.CoreEvent {
	for _, e := range events {
		if wanted == nil || wanted(e) {
			return e
		}
	}
	return nil
}
