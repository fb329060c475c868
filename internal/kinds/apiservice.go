package kinds

func init() {
	declareJSON(APIServices, ResourceInfo{Group: "apiregistration.k8s.io", Plural: "apiservices", Kind: "APIService", Access: Optional},
		(*apiServiceJSON).slim)
}

// APIService is a group and version of the API. It has a backend when another server serves it.
type APIService struct {
	Meta
	Backends
	Edited
	Available Condition
}

type apiServiceJSON struct {
	jsonObject
	Spec struct {
		Service struct {
			Namespace, Name string
			Port            int32
		}
	}
	Status struct{ Conditions jsonConditions }
}

func (o *apiServiceJSON) slim() *APIService {
	api := &APIService{Meta: o.meta(), Edited: o.lastEdit()}
	if s := o.Spec.Service; s.Name != "" {
		api.Backends = Backends{{Service: Key{Namespace: s.Namespace, Name: s.Name}, Port: s.Port, Via: api.Name}}
		api.Available = o.Status.Conditions.slim().Get("Available")
	}
	return api
}
