package dump

import (
	"bytes"
	"encoding/gob"
	"strings"

	"github.com/klauspost/compress/flate"
)

// list is a group of objects that were saved together, and so tells what was asked for.
type list struct {
	// apiVersion and itemKind are those of a typed list, such as a PodList, whose items state none.
	apiVersion, itemKind string

	count      int
	kinds      map[groupKind]bool
	namespaces map[string]bool

	// partial is set when some items are missing, so that the list says nothing about what is absent.
	partial bool
	// applied is set once an item shows that a cluster has held it. Until then, manifests has them all.
	applied   bool
	manifests []resourceObject

	held *heldItems
}

func (l *list) name(h *header) {
	if kind, isList := strings.CutSuffix(h.Kind, "List"); isList && kind != "" && h.APIVersion != "" {
		l.apiVersion, l.itemKind = h.APIVersion, kind
		l.addKind((&header{APIVersion: h.APIVersion, Kind: kind}).groupKind())
	}
}

func (l *list) addKind(kind groupKind) {
	if l.kinds == nil {
		l.kinds, l.namespaces = map[groupKind]bool{}, map[string]bool{}
	}
	if resourcesOf[kind] != nil {
		l.kinds[kind] = true
	}
}

func (l *list) note(kind groupKind, namespace string) {
	l.count++
	if l.addKind(kind); namespace != "" {
		l.namespaces[namespace] = true
	}
}

// heldItems cannot be decoded until their list's kind is read, which YAML gives after them. They are
// compressed meanwhile, so that a large list takes little more memory than its slim objects.
type heldItems struct {
	packed  bytes.Buffer
	packer  *flate.Writer
	encoder *gob.Encoder
	lines   []int
}

func (l *list) hold(item piece) error {
	if l.held == nil {
		l.held = &heldItems{}
		// It fails only for a level that does not exist.
		l.held.packer, _ = flate.NewWriter(&l.held.packed, flate.BestSpeed)
		l.held.encoder = gob.NewEncoder(l.held.packer)
	}
	l.held.lines = append(l.held.lines, item.line)
	return l.held.encoder.Encode(item.data)
}

func (l *list) release(take func(piece) error) error {
	held := l.held
	if l.held = nil; held == nil {
		return nil
	}
	err := held.packer.Close()
	decoder := gob.NewDecoder(flate.NewReader(&held.packed))
	for i := 0; err == nil && i < len(held.lines); i++ {
		item := piece{line: held.lines[i], in: l}
		if err = decoder.Decode(&item.data); err == nil {
			err = take(item)
		}
	}
	return err
}
