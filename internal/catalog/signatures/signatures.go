// Package signatures recognises the cause in an error text of the kubelet, a container runtime, a
// controller or a driver.
//
// A signature is a row in one of the files under tables/, and adding a row or a file changes no Go
// code, but for a new cause's line in the catalogue. A file names the places where its texts appear, and
// lists its rows. The first row that matches wins: files that serve more places are tried first,
// then rows in the order written, and generic rows last of all.
//
// Patterns ignore case, and "." matches a line break. In brief, because and advice, {name} stands for
// the pattern's capture of that name, or else for the caller's Fact. Text in [brackets] is left out
// when a name inside has no value.
package signatures

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/utils/lru"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// Place is where an error text appears.
type Place string

// The places.
const (
	// PodCreate is a ReplicaFailure condition, or a FailedCreate Event.
	PodCreate Place = "PodCreate"
	// Sandbox is a FailedCreatePodSandBox or NetworkNotReady Event.
	Sandbox Place = "Sandbox"
	// ImagePull is a container's waiting message, or a Failed Event, about its image.
	ImagePull Place = "ImagePull"
	// ContainerStart is the error from configuring, creating or starting a container.
	ContainerStart Place = "ContainerStart"
	// Probe is an Unhealthy Event.
	Probe Place = "Probe"
	// Eviction is the reason and message of a pod that its kubelet ended or refused.
	Eviction Place = "Eviction"
	// Mount is a FailedMount or FailedMapVolume Event.
	Mount Place = "Mount"
	// Attach is a FailedAttachVolume Event, or a VolumeAttachment's error.
	Attach Place = "Attach"
	// Provision is a ProvisioningFailed Event.
	Provision Place = "Provision"
	// Resize is a claim's resize condition or Event.
	Resize Place = "Resize"
	// Snapshot is a VolumeSnapshot's error.
	Snapshot Place = "Snapshot"
	// NodeCondition is the reason and message of a node's condition or Event.
	NodeCondition Place = "NodeCondition"
	// LoadBalancer is an Event or condition about the load balancer of a Service or an Ingress.
	LoadBalancer Place = "LoadBalancer"
	// Log is one entry of a container's log or termination message. Use ReadLog, which picks the entry and checks the captures.
	Log Place = "Log"
)

// Places lists every place.
var Places = []Place{PodCreate, Sandbox, ImagePull, ContainerStart, Probe, Eviction, Mount, Attach, Provision, Resize, Snapshot, NodeCondition, LoadBalancer, Log}

// Signature is one known error text.
type Signature struct {
	// Places are those of the row's file.
	Places  []Place            `yaml:"-"`
	Cause   event.FindingCause `yaml:"cause"`
	Pattern string             `yaml:"pattern"`
	// AnyOf is a long Pattern written as a list of alternatives.
	AnyOf []string `yaml:"anyOf"`
	// Brief is for a row, and Because ends a sentence after that word.
	Brief   string `yaml:"brief"`
	Because string `yaml:"because"`
	Advice  string `yaml:"advice"`
	// Passes is set when the trouble normally ends by itself.
	Passes bool `yaml:"passes"`
	// Generic is set for a text that only wraps or follows the real error. Among several texts, prefer any other.
	Generic bool `yaml:"generic"`
	// Source is the upstream code or report that the text comes from.
	Source   string   `yaml:"source"`
	Examples []string `yaml:"examples"`
}

// Fact is something that the caller knows and the text may not say, such as the image.
type Fact struct{ Name, Value string }

// Result is a recognised text, with its words filled in.
type Result struct {
	Cause                  event.FindingCause
	Brief, Because, Advice string
	Passes, Generic        bool

	values []Fact
}

// Value is the named capture, or else the Fact of that name, or "".
func (r Result) Value(name string) string {
	if i := slices.IndexFunc(r.values, func(f Fact) bool { return f.Name == name && f.Value != "" }); i >= 0 {
		return r.values[i].Value
	}
	return ""
}

// recent remembers what the latest texts matched, since a rule asks again at every run and a pattern takes tens of
// microseconds. A log's text must not be kept, and does not come this way.
var recent = lru.New(2048)

// Match recognises text. It is safe for concurrent use.
func Match(place Place, text string, facts ...Fact) (Result, bool) {
	type question struct {
		place Place
		text  string
	}
	type answer struct {
		row      *row
		captures []Fact
	}
	known, _ := recent.Get(question{place, text})
	a, remembered := known.(answer)
	if !remembered {
		a.row, a.captures = find(place, text)
		recent.Add(question{place, text}, a)
	}
	if a.row == nil {
		return Result{}, false
	}
	return a.row.word(slices.Concat(a.captures, facts)), true
}

func (s *Signature) word(values []Fact) Result {
	r := Result{Cause: s.Cause, Passes: s.Passes, Generic: s.Generic, values: values}
	r.Brief, r.Because, r.Advice = r.fill(s.Brief), r.fill(s.Because), r.fill(s.Advice)
	return r
}

// All gives every signature, in the order in which they are tried.
func All() []Signature {
	var all []Signature
	for _, row := range rows() {
		all = append(all, row.Signature)
	}
	return all
}

func find(place Place, text string) (*row, []Fact) {
	if text == "" {
		return nil, nil
	}
	lowerCase := strings.ToLower(text)
	for _, row := range rows() {
		if !slices.Contains(row.Places, place) || !row.mayMatch(lowerCase) {
			continue
		}
		if captures, matches := capturesOf(row.compiled(), text); matches {
			return row, captures
		}
	}
	return nil, nil
}

func capturesOf(pattern *regexp.Regexp, text string) (captures []Fact, matches bool) {
	found := pattern.FindStringSubmatch(text)
	for i, value := range found {
		if name := pattern.SubexpNames()[i]; name != "" {
			captures = append(captures, Fact{name, value})
		}
	}
	return captures, found != nil
}

// fill reads only the template for brackets and braces, so a captured text stays text.
func (r Result) fill(template string) string {
	if !strings.ContainsAny(template, "[{") {
		return template
	}
	var out strings.Builder
	for template != "" {
		plain, rest, _ := strings.Cut(template, "[")
		optional, rest, _ := strings.Cut(rest, "]")
		text, _ := r.substitute(plain)
		out.WriteString(text)
		if text, whole := r.substitute(optional); whole {
			out.WriteString(text)
		}
		template = rest
	}
	return out.String()
}

func (r Result) substitute(template string) (text string, whole bool) {
	var out strings.Builder
	whole = true
	for template != "" {
		plain, rest, named := strings.Cut(template, "{")
		name, rest, _ := strings.Cut(rest, "}")
		value := r.Value(name)
		whole = whole && (!named || value != "")
		out.WriteString(plain + value)
		template = rest
	}
	return out.String(), whole
}
