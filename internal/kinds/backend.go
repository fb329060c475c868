package kinds

// BackendRef is a port of a Service that something sends requests to.
type BackendRef struct {
	Service Key
	// Port or PortName is set, unless any port will do.
	Port     int32
	PortName string
	// Via is the host and path, or the webhook, whose requests these are. It is empty for a default backend.
	Via string
}

// Frontend is an object that sends requests to Services: an Ingress, a route, a webhook or an APIService.
type Frontend interface {
	Object
	BackendRefs() []BackendRef
	LastEdit() Edit
}

// Backends makes a type that embeds it, and Edited, a Frontend.
type Backends []BackendRef

// BackendRefs implements Frontend.
func (b Backends) BackendRefs() []BackendRef { return b }
