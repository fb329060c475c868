package dump

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/pod"
)

// Logs says where in a bundle the containers' logs are. It holds none of their text.
type Logs map[pod.LogRequest]file

// errFound wraps errOverBudget, since only that error ends a walk at once.
var errFound = errors.Join(errOverBudget)

// find also knows the bundles that have one file for a pod, and those that join its namespace and name with a dash.
func (l Logs) find(wanted pod.LogRequest) (best file) {
	whole, joined := wanted, pod.LogRequest{Pod: wanted.Namespace + "-" + wanted.Pod, Previous: wanted.Previous}
	whole.Container = ""
	if best = cmp.Or(l[wanted], l[whole], l[joined]); best.name != "" || wanted.Container != "" {
		return best
	}
	for held, f := range l {
		if held.Container = ""; held == wanted && (best.name == "" || f.name < best.name) {
			best = f
		}
	}
	return best
}

// Tail reads the last lines of a container's current or previous log. In a tar archive it has to unpack all that comes before.
func (l Logs) Tail(ctx context.Context, wanted pod.LogRequest) (string, error) {
	best := l.find(wanted)
	switch {
	case best.name == "":
		return "", errors.New("the saved files hold no such log")
	case best.onDisk == "":
		return "", errors.New("standard input cannot be read again; give the bundle's path to see its logs")
	}
	var log string
	err := readTails(ctx, best.onDisk, []string{best.name}, func(_, text string) { log = text })
	return log, best.fail(err)
}

// readTails gives take the end of each named file in a folder's file or an archive.
func readTails(ctx context.Context, onDisk string, names []string, take func(name, text string)) error {
	t := &tails{ctx: ctx, left: map[string]bool{}, archives: map[string]bool{}, take: take, err: fs.ErrNotExist}
	for _, name := range names {
		t.left[name] = true
		for at, char := range name {
			if char == ':' {
				t.archives[name[:at]] = true
			}
		}
	}
	if err := (walker{&budget{limits: defaultLimits}, t}).readFile(onDisk, false); !errors.Is(err, errFound) {
		return cmp.Or(err, ctx.Err(), t.err)
	}
	return nil
}

// tails is the visitor of readTails.
type tails struct {
	ctx context.Context
	// left has the files that are still to come, and archives all that hold one.
	left, archives map[string]bool
	take           func(name, text string)
	text           []byte
	err            error
}

func (t *tails) wants(f file) bool {
	return t.ctx.Err() == nil && (t.left[f.name] || t.archives[f.name])
}

func (t *tails) passOver(_ file, why error) { t.err = why }

func (t *tails) read(f file, text io.Reader) error {
	t.text = nil
	if _, err := io.Copy(t, text); err != nil {
		return err
	}
	if len(t.text) > pod.LogBytes {
		t.text = t.text[len(t.text)-pod.LogBytes:]
		t.text = t.text[bytes.IndexByte(t.text[:pod.LogBytes-1], '\n')+1:]
	}
	t.take(f.name, string(t.text))
	if delete(t.left, f.name); len(t.left) == 0 {
		return errFound
	}
	return nil
}

func (t *tails) Write(p []byte) (int, error) {
	t.text = append(t.text[max(0, len(t.text)-pod.LogBytes):], p...)
	return len(p), t.ctx.Err()
}

// mostPodsRead is how many troubled pods of one owner have their logs read. Diagnosis looks at one or two.
const mostPodsRead = 8

type wantedLog struct {
	container string
	into      **kinds.Log
}

// ReadLogs gives the containers that are in trouble what their logs say. It goes through each archive once more, and
// only if there are any. A log that cannot be read is left out, since the finding stands without it.
func (s *Saved) ReadLogs() {
	// wanted is keyed by a file's name, and filesIn by what holds it on disk.
	wanted, filesIn := map[string][]wantedLog{}, map[string][]string{}
	want := func(request pod.LogRequest, into **kinds.Log) {
		if text, inline := s.inlineLogs[request]; inline {
			*into = kinds.NewLog(text)
		} else if f := s.Logs.find(request); f.onDisk != "" {
			wanted[f.name] = append(wanted[f.name], wantedLog{request.Container, into})
			filesIn[f.onDisk] = append(filesIn[f.onDisk], f.name)
		}
	}
	for _, p := range s.troubledPods() {
		containers := p.TroubledContainers()
		for i := range containers {
			request := pod.LogRequest{Namespace: p.Namespace, Pod: p.Name, Container: containers[i].Name}
			want(request, &containers[i].Saved.Current)
			request.Previous = true
			want(request, &containers[i].Saved.Previous)
		}
	}
	for onDisk, names := range filesIn {
		_ = readTails(context.Background(), onDisk, names, func(name, text string) {
			for _, w := range wanted[name] {
				*w.into = kinds.NewLog(sectionOf(text, w.container))
			}
		})
	}
	s.inlineLogs = nil
}

func (s *Saved) troubledPods() (chosen []*kinds.Pod) {
	if len(s.Logs)+len(s.inlineLogs) == 0 {
		return nil
	}
	var troubled []*kinds.Pod
	for i := range s.Changes {
		if p, is := s.Changes[i].Object.(*kinds.Pod); is && len(p.TroubledContainers()) > 0 {
			troubled = append(troubled, p)
		}
	}
	type owner struct {
		namespace string
		kinds.Owner
	}
	counts := map[owner]int{}
	for _, p := range kinds.ByName(slices.Values(troubled)) {
		key := owner{p.Namespace, p.Owner}
		if counts[key]++; counts[key] <= mostPodsRead || p.Owner.Name == "" {
			chosen = append(chosen, p)
		}
	}
	return chosen
}

// sectionOf cuts one container's log out of a file of `kubectl cluster-info dump`, which has all of a pod's.
func sectionOf(text, container string) string {
	if !strings.Contains(text, "==== END logs for container ") {
		return text
	}
	section, _, found := strings.Cut(text, "==== END logs for container "+container+" ")
	if !found {
		return ""
	}
	if _, rest, found := strings.Cut(section, string(logsStart)+"for container "+container+" "); found {
		_, section, _ = strings.Cut(rest, "\n")
	}
	return section
}

// keepInlineLog holds the end of a log in the text of a cluster-info dump for ReadLogs, since a stream cannot be read again.
func (s *Saved) keepInlineLog(start, text []byte) {
	var request pod.LogRequest
	var path string
	if _, err := fmt.Sscanf(string(bytes.TrimPrefix(start, logsStart)), "for container %s of pod %s", &request.Container, &path); err != nil {
		return
	}
	if s.inlineLogs == nil {
		s.inlineLogs = map[pod.LogRequest]string{}
	}
	request.Namespace, request.Pod, _ = strings.Cut(path, "/")
	s.inlineLogs[request] = sectionOf(string(text), request.Container)
}
