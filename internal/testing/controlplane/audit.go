package controlplane

import (
	"bytes"
	"encoding/json"
	"os"
	"time"
)

const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
rules:
- {level: None, users: [harness, "system:apiserver"]}
- {level: Metadata, omitStages: [ResponseStarted, ResponseComplete, Panic]}
`

// Request is one request that the API server received.
type Request struct {
	Time time.Time `json:"requestReceivedTimestamp"`
	Verb string    `json:"verb"`
	URI  string    `json:"requestURI"`
	User struct {
		Name string `json:"username"`
	} `json:"user"`
	// Object is empty for paths such as /readyz.
	Object struct {
		Resource string `json:"resource"`
	} `json:"objectRef"`
}

// Requests returns all that Admin and Options.Users have asked so far. It needs Options.Audit.
func (c *Cluster) Requests() ([]Request, error) {
	log, err := os.ReadFile(c.path("audit.log"))
	if err != nil {
		return nil, err
	}
	var requests []Request
	for line := range bytes.Lines(log) {
		if !bytes.HasSuffix(line, []byte("\n")) {
			break // still being written
		}
		var r Request
		if err := json.Unmarshal(line, &r); err != nil {
			return nil, err
		}
		requests = append(requests, r)
	}
	return requests, nil
}
