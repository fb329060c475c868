package sim

import (
	"bufio"
	"fmt"
	"net/http"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
)

// stream is an open watch, which has sent all that happened up to version.
type stream struct {
	*exchange

	selected selection
	out      *bufio.Writer
	version  uint64
}

func (c *Cluster) serveWatch(x *exchange) *apierrors.StatusError {
	selected, failure := x.selection()
	if failure != nil {
		return failure
	}
	s := &stream{exchange: x, selected: selected, out: bufio.NewWriterSize(x.reply, writeBuffer)}
	if from := x.Query.Get("resourceVersion"); from != "" {
		var err error
		if s.version, err = strconv.ParseUint(from, 10, 64); err != nil {
			return apierrors.NewBadRequest("invalid resourceVersion " + from)
		}
	}
	contentType := x.contentType()
	if x.protobuf {
		contentType += ";stream=watch"
	}
	x.write(http.StatusOK, contentType, nil)
	c.sendInitialEvents(s)
	if failure := c.follow(s); failure != nil {
		x.writeEvent(s.out, watch.Error, x.renderStatus(failure))
		s.flush()
	}
	return nil
}

func (c *Cluster) sendInitialEvents(s *stream) {
	streamingList := s.isSet("sendInitialEvents")
	if !streamingList && s.version != 0 {
		return
	}
	var records []*record
	records, s.version, _, _ = c.snapshot(s.table, "")
	for _, r := range records {
		if s.selected.matches(r) {
			s.writeEvent(s.out, watch.Added, s.render(r.encoded))
		}
	}
	if streamingList {
		s.sendBookmark(map[string]string{metav1.InitialEventsAnnotationKey: "true"})
	}
}

func (c *Cluster) follow(s *stream) *apierrors.StatusError {
	bookmarks := time.NewTicker(c.options.BookmarkInterval)
	defer bookmarks.Stop()
	s.flush()
	for bookmarkDue := false; c.faults.pass(s.exchange, freezes); {
		c.mutex.Lock()
		changes, written := s.table.since(s.version)
		compacted, latest := s.table.compacted, c.version
		c.mutex.Unlock()
		if s.version < compacted {
			return apierrors.NewResourceExpired(fmt.Sprintf("too old resource version: %d (%d)", s.version, compacted))
		}
		for _, change := range changes {
			s.sendChange(change)
		}
		s.version = latest
		if bookmarkDue {
			s.sendBookmark(nil)
		}
		s.flush()
		select {
		case <-s.http.Context().Done():
		case <-written:
			bookmarkDue = false
		case <-bookmarks.C:
			bookmarkDue = s.isSet("allowWatchBookmarks")
		}
	}
	return nil
}

// sendChange reports an object that enters or leaves the selection as added or deleted.
func (s *stream) sendChange(c change) {
	was, is := s.selected.matches(c.before), !c.deleted && s.selected.matches(c.after)
	eventType := watch.Modified
	switch {
	case !was && !is:
		return
	case !was:
		eventType = watch.Added
	case !is:
		eventType = watch.Deleted
	}
	s.writeEvent(s.out, eventType, s.render(c.after.encoded))
}

func (s *stream) sendBookmark(annotations map[string]string) {
	bookmark := s.table.kind.empty()
	bookmark.SetResourceVersion(strconv.FormatUint(s.version, 10))
	bookmark.SetAnnotations(annotations)
	s.writeEvent(s.out, watch.Bookmark, s.render(s.table.kind.encode(bookmark)))
}

func (s *stream) flush() {
	_ = s.out.Flush()
	_ = http.NewResponseController(s.reply).Flush()
}
