package mcs

import (
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// Drift is how a cluster's imported slices differ from what their source has now.
type Drift struct {
	Kind   DriftKind
	Source *Site
	// Dead are the ready addresses that lead nowhere, of Ready in all. Missing counts the source's backends that have not arrived.
	Dead           []string
	Ready, Missing int
	// Held is the import, for OldPorts. Missing then counts its ports that no longer lead anywhere.
	Held *kinds.Import
	// Version changes whenever a copy does, so a drift that keeps its Version is not being worked off.
	Version uint64
}

// DriftKind says what is wrong with an import.
type DriftKind uint8

// The kinds of drift, the mildest first.
const (
	InSync DriftKind = iota
	// Incomplete lacks some of the source's backends, and Empty all of them.
	Incomplete
	Empty
	// OldPorts lacks a port that every exporter has.
	OldPorts
	// Withdrawn is from a cluster that no longer exports the Service.
	Withdrawn
	// DeadBackends are ready here, and not at their source.
	DeadBackends
	// OldAddress is the ClusterIP of a Service that has since been made anew.
	OldAddress
)

// CopyOf gives the Services that an imported slice may stand for. A broker's stand for none in its cluster.
func CopyOf(slice *kinds.EndpointSlice) []kinds.Key {
	switch {
	case slice == nil || slice.Copy == nil || slice.Copy.Namespace != slice.Namespace:
		return nil
	case slice.Imports != "":
		return []kinds.Key{{Namespace: slice.Namespace, Name: slice.Imports}}
	case slice.ManagedBy == kinds.AzureSliceManager:
		return azureImported(slice.Service)
	case slice.ManagedBy == kinds.KarmadaSliceManager:
		return []kinds.Key{{Namespace: slice.Namespace, Name: strings.TrimPrefix(slice.Service, "derived-")}}
	}
	return []kinds.Key{{Namespace: slice.Namespace, Name: slice.Service}}
}

// Uses reports whether a copy belongs to the site's API. A cluster can serve several, and only
// Lighthouse's copies say whose they are.
func (s *Site) Uses(slice *kinds.EndpointSlice) bool {
	switch {
	case slice.ManagedBy == kinds.AzureSliceManager:
		return s.API == kinds.AzureExports && s.Import != nil
	case byLighthouse(slice):
		return s.API == kinds.SIGExports
	case slice.Imports == "" && slice.ManagedBy != kinds.KarmadaSliceManager:
		return s.API == GlobalServices
	}
	return s.Import != nil && s.API != kinds.AzureExports
}

// lists reports whether the site's import names a source, where that list is kept current.
func (s *Site) lists(source *Site, service kinds.Key) bool {
	return s.Import != nil && s.Import.Key == service && !s.Import.Deleting() && (s.Dialect().ListsSources || s.Import.Requested) &&
		slices.Contains(s.Import.Clusters, source.Cluster.ID(source.API))
}

// Exports reports whether other clusters should have the site's backends, and whether that is known.
func (s *Site) Exports() (exports, known bool) {
	if s.API == GlobalServices {
		return SharesBackends(s.Service), !s.ServiceUnknown
	}
	if s.Export == nil {
		return false, !s.Unreadable && !s.Cluster.OnlyBroker()
	}
	return s.Service != nil && !s.Withdrawn(), !s.ServiceUnknown && !s.Export.Deleting() && !s.Cluster.IsHub()
}

// CopiesFrom returns the site's slices that came from a source.
func (s *Site) CopiesFrom(source *Site, service kinds.Key) (copies []*kinds.EndpointSlice) {
	id := source.Cluster.ID(source.API)
	for _, slice := range s.Copies {
		from := id != "" && slice.SourceCluster == id
		switch slice.ManagedBy {
		case kinds.AzureSliceManager:
			from = Azure.copiedFrom(slice, service, source)
		case kinds.KarmadaSliceManager:
			from = Karmada.copiedFrom(slice, service, source)
		}
		if from {
			copies = append(copies, slice)
		}
	}
	return copies
}

// DriftFrom compares the site's copies with their source. exported says whether that should have any.
func (s *Site) DriftFrom(source *Site, service kinds.Key, exported bool) Drift {
	copies := s.CopiesFrom(source, service)
	d := Drift{Source: source}
	for _, slice := range copies {
		d.Version += slice.Version
	}
	switch {
	case len(copies) == 0 && exported && s.awaitsKarmada(source):
		d.Kind = Empty
	case len(copies) == 0 && !s.lists(source, service):
	case len(copies) == 0 && exported:
		// Lighthouse's missing slice is a missing import, and most others make none.
		if s.Import.Requested && s.SlicesKnown && source.SlicesKnown && !source.NoBackends && !ReadStatus(source.Export).Conflicted() {
			d.Kind = Empty
		}
	case !exported:
		d.Kind = Withdrawn
		d.compare(copies, func(*kinds.EndpointSlice, int) bool { return false })
	case source.Service == nil || !source.SlicesKnown:
	case !source.Service.Headless && !slices.ContainsFunc(copies, func(slice *kinds.EndpointSlice) bool { return !HoldsClusterIP(slice) }):
		d.compareClusterIP(copies, source.CopiesFrom(source, service))
	default:
		d.comparePods(copies)
	}
	return d
}

// compare counts the ready endpoints, and notes those that are not alive.
func (d *Drift) compare(copies []*kinds.EndpointSlice, alive func(slice *kinds.EndpointSlice, i int) bool) {
	for _, slice := range copies {
		for i, e := range slice.Endpoints {
			if !e.Ready {
				continue
			}
			if d.Ready++; !alive(slice, i) {
				d.Dead = append(d.Dead, slice.Copy.Addresses[i])
			}
		}
	}
	slices.Sort(d.Dead)
}

func (d *Drift) compareClusterIP(copies, published []*kinds.EndpointSlice) {
	d.compare(copies, func(slice *kinds.EndpointSlice, _ int) bool { return !d.Source.movedFrom(slice, published) })
	switch {
	case d.Dead != nil:
		d.Kind = OldAddress
	case d.Ready > 0 && d.Source.NoBackends:
		d.Kind, d.Ready = DeadBackends, 0
		d.compare(copies, func(*kinds.EndpointSlice, int) bool { return false })
	case d.Ready == 0 && !d.Source.NoBackends:
		d.Kind = Empty
	}
}

// movedFrom reports whether the Service is no longer at the address in a copy. published are the site's own slices for the others.
func (s *Site) movedFrom(slice *kinds.EndpointSlice, published []*kinds.EndpointSlice) bool {
	address, current := slice.Copy.Addresses[0], s.Service.ClusterIP
	if address == current || current == "" || strings.Contains(address, ":") != strings.Contains(current, ":") {
		return false
	}
	// With Globalnet the right address is in no object that we read, but in the exporter's own slice.
	if len(published) > 0 && !slices.ContainsFunc(published, func(own *kinds.EndpointSlice) bool { return slices.Contains(own.Copy.Addresses, address) }) {
		return true
	}
	discovery := s.Cluster.submariner
	if globalIP(address) || discovery != nil && discovery.Globalnet {
		return false
	}
	return discovery != nil || s.Service.Created > slice.Created
}

// comparePods knows a backend by its address or, where that is translated, by its pod.
func (d *Drift) comparePods(copies []*kinds.EndpointSlice) {
	type backend struct {
		family  kinds.Families
		address uint32
	}
	byAddress, byPod := map[backend]bool{}, map[uint64]bool{}
	var ready [(kinds.IPv4 | kinds.IPv6) + 1]int
	for _, slice := range d.Source.Slices {
		for _, e := range slice.Endpoints {
			// One that is terminating still takes traffic, and controllers differ on when they drop it.
			if e.Ready || e.Serving {
				byAddress[backend{slice.Family, e.Address}], byPod[e.PodUID] = true, true
			}
			if e.Ready {
				ready[slice.Family]++
			}
		}
	}
	d.compare(copies, func(slice *kinds.EndpointSlice, i int) bool {
		e := slice.Endpoints[i]
		if e.PodUID == 0 && (slice.Copy.Translated || globalIP(slice.Copy.Addresses[i])) {
			return len(byAddress) > 0
		}
		return byAddress[backend{slice.Family, e.Address}] || e.PodUID != 0 && byPod[e.PodUID]
	})
	d.Missing = max(0, ready[copies[0].Family]-(d.Ready-len(d.Dead)))
	switch {
	case d.Dead != nil:
		d.Kind = DeadBackends
	case d.Missing > 0 && d.Ready == 0:
		d.Kind = Empty
	case d.Missing > 0:
		d.Kind = Incomplete
	}
}

// PortDrift finds a port of the source that every exporter has, and the import lacks. However an implementation
// merges ports, it keeps those.
func (sh *Shared) PortDrift(importer, source *Site, service kinds.Key) Drift {
	imported := importer.Import
	if imported == nil || imported.Key != service || imported.Deleting() || imported.Ports == nil || importer.Cluster.IsHub() ||
		len(sh.Unseen) > 0 || !sh.Working(source) || source.Service == nil || source.Service.Headless {
		return Drift{}
	}
	// Where the user writes the import, its numbers are free, and its ports find their backends by name.
	byName := importer.API == kinds.SIGExports && importer.Dialect().Imports == ByUser
	has := func(ports []kinds.Port, p kinds.Port) bool {
		return slices.ContainsFunc(ports, func(q kinds.Port) bool {
			return byName && q.Name == p.Name || !byName && q.Port == p.Port && q.Protocol == p.Protocol
		})
	}
	lacks := slices.ContainsFunc(source.Service.Ports, func(p kinds.Port) bool {
		return !has(imported.Ports, p) && !slices.ContainsFunc(sh.rivals, func(rival *Site) bool {
			return rival.Service == nil || !has(rival.Service.Ports, p) || ReadStatus(rival.Export).Conflicted()
		})
	})
	if !lacks {
		return Drift{}
	}
	d := Drift{Kind: OldPorts, Source: source, Held: imported, Version: imported.Version}
	for _, p := range imported.Ports {
		if !slices.ContainsFunc(sh.rivals, func(rival *Site) bool { return has(rival.Service.Ports, p) }) {
			d.Missing++
		}
	}
	// A user may well import only some ports.
	if byName && d.Missing == 0 {
		return Drift{}
	}
	return d
}

// ImportedPorts lists an import's ports, as PortsOf does a Service's.
func ImportedPorts(imported *kinds.Import) string {
	return PortsOf(&kinds.Service{Ports: imported.Ports})
}
