package engine

import (
	"cmp"
	"hash/maphash"
	"maps"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/sets"
)

// The limits on one cluster's on-demand reads. The burst covers the evidence for some fifty findings, so that `status` need not wait.
const (
	FetchesPerSecond = 10
	FetchBurst       = 250
)

const (
	// What was fetched is read again after firstRefresh, and then ever later while nothing comes or goes.
	firstRefresh = 5 * time.Second
	lastRefresh  = 5 * time.Minute
	// fetchWait is how long `status` waits for evidence, which in a storm is more than can be read.
	fetchWait = 5 * time.Second
	// Trouble of unknown age is read for as if it were this old: after what is known to be new, and before the chronic.
	unknownAge = time.Hour
)

// Query selects objects to fetch: those of a namespace or, without one, of the cluster, narrowed by Name or Selector.
type Query struct {
	Resource        kinds.Resource
	Namespace, Name string
	// Selector works on kinds whose slim type is kinds.Labelled.
	Selector kinds.Labels
	// Edition, when it changes, has the objects read again at once, for a rule that knows them to be outdated.
	Edition uint64
}

// fetch is one on-demand read, which all the subjects that ask for it share.
type fetch struct {
	cluster *Cluster
	check   kinds.Check
	users   sets.Bag[*record]
	// troubleSince is when the newest trouble among its users began.
	troubleSince time.Time
	objects      []kinds.Object
	failure      *kinds.Failure
	known        bool
	answered     bool
	// explains is set once a finding has rested on it, and not only a suspicion.
	explains       bool
	firstAsked     time.Time
	refreshesAfter time.Duration
	// turn is in one of the cluster's queues or, between an answer and its refresh, among the engine's timers.
	turn ticket
}

type fetches struct {
	limiter *rate.Limiter
	// byCheck is keyed by a hash, since a Check is half the size of its fetch.
	byCheck map[uint64]*fetch
	// First reads go before refreshes, and in each queue the newest trouble goes first.
	first, again queue
	// saved files each resource's saved objects under their namespace, alone and with each of their labels.
	saved [kinds.ResourceCount]map[savedKey][]kinds.Object
}

// savedKey has an empty namespace for all, and no label for every object.
type savedKey struct{ namespace, label, value string }

func newFetches() fetches {
	return fetches{limiter: rate.NewLimiter(FetchesPerSecond, FetchBurst), byCheck: map[uint64]*fetch{},
		first: queue{latestFirst: true}, again: queue{latestFirst: true}}
}

// Fetch returns objects that are read on demand, by name. known is false until they have arrived, and
// where they cannot be read. Call it only for subjects in trouble, and for one replica of many.
func Fetch[T kinds.Object](j *Judgement, q Query) (objects []T, known bool) {
	return FetchIn[T](j, j.Cluster, q)
}

// FetchIn is Fetch in any cluster of the fleet.
func FetchIn[T kinds.Object](j *Judgement, c *Cluster, q Query) (objects []T, known bool) {
	if !c.Saved() {
		return objectsOf[T](j.fetchIn(c, kinds.Check{Resource: q.Resource, Namespace: q.Namespace, Name: q.Name, Selector: q.Selector, Held: q.Edition}))
	}
	if q.Name != "" {
		if object := c.objects[q.Resource][kinds.Key{Namespace: q.Namespace, Name: q.Name}]; object != nil {
			return []T{As[T](object)}, true
		}
		return nil, c.Known(q.Resource, q.Namespace)
	}
	for _, object := range c.savedIn(q.Resource, q.Namespace, q.Selector) {
		if q.Selector == "" || object.(kinds.Labelled).OwnLabels().Contains(q.Selector) {
			objects = append(objects, As[T](object))
		}
	}
	return objects, len(objects) > 0 || c.Known(q.Resource, q.Namespace)
}

// WorthFetching says whether to read evidence on demand: from a server only on a sign of trouble, and from files always.
func (c *Cluster) WorthFetching(sign bool) bool { return sign || c.Saved() }

// savedIn gives, by name, the saved objects that have the rarest of a selector's labels.
func (c *Cluster) savedIn(r kinds.Resource, namespace string, selector kinds.Labels) []kinds.Object {
	if c.fetches.saved[r] == nil {
		c.fetches.saved[r] = indexSaved(kinds.ByName(maps.Values(c.objects[r])))
	}
	fewest := c.fetches.saved[r][savedKey{namespace: namespace}]
	for label, value := range selector.All() {
		if objects := c.fetches.saved[r][savedKey{namespace, label, value}]; len(objects) < len(fewest) {
			fewest = objects
		}
	}
	return fewest
}

func indexSaved(objects []kinds.Object) map[savedKey][]kinds.Object {
	index := map[savedKey][]kinds.Object{}
	for _, object := range objects {
		for _, namespace := range slices.Compact([]string{"", object.Metadata().Namespace}) {
			key := savedKey{namespace: namespace}
			index[key] = append(index[key], object)
			if labelled, is := object.(kinds.Labelled); is {
				for key.label, key.value = range labelled.OwnLabels().All() {
					index[key] = append(index[key], object)
				}
			}
		}
	}
	return index
}

func fetchAs[T kinds.Object](j *Judgement, check kinds.Check) (objects []T, known bool) {
	return objectsOf[T](j.fetchIn(j.Cluster, check))
}

func objectsOf[T kinds.Object](f *fetch) (objects []T, known bool) {
	for _, object := range f.objects {
		objects = append(objects, As[T](object))
	}
	return objects, f.known
}

func (j *Judgement) fetchIn(c *Cluster, check kinds.Check) *fetch {
	check.Fetch = true
	all, key := &c.fetches, maphash.Comparable(keySeed, check)
	f := all.byCheck[key]
	if f == nil {
		f = &fetch{cluster: c, check: check, firstAsked: j.Now()}
		f.turn.holder, all.byCheck[key] = f, f
		f.enqueue(&all.first)
	}
	if !slices.Contains(j.after.fetches, f) {
		j.after.fetches = append(j.after.fetches, f)
	}
	return f
}

func (f *fetch) enqueue(q *queue) {
	q.set(&f.turn, cmp.Or(f.troubleSince, f.firstAsked))
	f.cluster.engine.reading.Add(f.cluster)
}

// wakeUp has the objects read again.
func (f *fetch) wakeUp() {
	// The evidence for chronic trouble does not change in the minutes after we happen to start. Nor does one edition of what has shown none.
	e, rest := f.cluster.engine, lastRefresh-f.refreshesAfter
	showedNone := f.known && f.check.Held != 0 && f.check.Log.Container == "" && !f.explains
	if rest > 0 && (showedNone || e.now.Sub(f.troubleSince) > event.DefaultChronic) {
		f.refreshesAfter = lastRefresh
		e.timers.set(&f.turn, e.now.Add(rest))
		return
	}
	f.enqueue(&f.cluster.fetches.again)
}

// awaitedEvidence says which first reads `status` should wait for, if any.
func (c *Cluster) awaitedEvidence() string {
	plural := ""
	for _, f := range c.fetches.byCheck {
		if !f.answered && f.firstAsked.Add(fetchWait).After(c.engine.now) {
			plural = min(cmp.Or(plural, f.check.Resource.Info().Plural), f.check.Resource.Info().Plural)
		}
	}
	if plural == "" {
		return ""
	}
	return plural + " are being read for evidence"
}

// setFetches forgets a read when its last user does.
func (c *Cluster) setFetches(r *record, uses []*fetch) {
	for _, f := range uses {
		if !slices.Contains(r.fetches, f) {
			f.users.Add(r)
		}
		since := c.engine.judgement.troubleSince()
		if f.users.Len() > 1 {
			since = Later(since, f.troubleSince)
		}
		f.explains = f.explains || len(c.engine.judgement.after.findings) > 0
		f.setTrouble(since)
	}
	for _, f := range r.fetches {
		if slices.Contains(uses, f) {
			continue
		}
		if f.users.Remove(r); f.users.Len() == 0 {
			delete(f.cluster.fetches.byCheck, maphash.Comparable(keySeed, f.check))
			c.engine.timers.set(&f.turn, time.Time{})
		}
	}
}

// setTrouble moves a read up or down its queue. Evidence that waits for its refresh is outdated by trouble that has only now begun or got worse.
func (f *fetch) setTrouble(since time.Time) {
	e, before := f.cluster.engine, f.troubleSince
	f.troubleSince = since
	switch q := f.turn.in; {
	case q == nil || since.Equal(before):
	case q != &e.timers:
		f.enqueue(q)
	case since.After(f.turn.at.Add(-f.refreshesAfter)):
		f.refreshesAfter = 0
		f.enqueue(&f.cluster.fetches.again)
	}
}

// troubleSince is when the newest finding of the run that is being concluded began.
func (j *Judgement) troubleSince() (since time.Time) {
	unknown := j.Now().Add(-unknownAge).Truncate(time.Minute)
	for _, open := range j.after.findings {
		if f := open.finding; f.SinceUnknown {
			since = Later(since, unknown)
		} else {
			since = Later(since, f.Since)
		}
	}
	return cmp.Or(since, unknown)
}

func (c *Cluster) sendFetches() {
	all := &c.fetches
	for _, q := range [...]*queue{&all.first, &all.again} {
		for q.Len() > 0 {
			if !all.limiter.AllowN(c.engine.now, 1) {
				return
			}
			f := q.take().holder.(*fetch)
			c.engine.ask(c, f.check, func(answer *kinds.Answer) { c.takeFetched(f, answer) })
		}
	}
	delete(c.engine.reading, c)
}

// takeFetched keeps the earlier objects if the read failed, and runs the rules again only if there is news.
func (c *Cluster) takeFetched(f *fetch, answer *kinds.Answer) {
	news := !f.answered || (f.failure == nil) != (answer.Failure == nil)
	f.failure = answer.Failure
	f.answered, f.refreshesAfter = true, min(lastRefresh, max(firstRefresh, 2*f.refreshesAfter))
	if answer.Verdict == kinds.Confirmed {
		objects := kinds.ByName(slices.Values(c.withExpiredWarnings(f, answer.Objects)))
		if !slices.EqualFunc(objects, f.objects, func(a, b kinds.Object) bool { return a.Metadata().Key == b.Metadata().Key }) {
			f.refreshesAfter = firstRefresh
		}
		news = news || !f.known || !slices.EqualFunc(objects, f.objects, sameVersion)
		f.objects, f.known = objects, true
	}
	if f.users.Len() > 0 && (!f.known || !f.check.Log.Ended) {
		c.engine.timers.set(&f.turn, c.receivedAt.Add(f.refreshesAfter))
	}
	if news {
		for user := range f.users.All() {
			user.wakeUp()
		}
	}
}
