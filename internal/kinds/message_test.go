package kinds

import (
	"strings"
	"testing"
)

func TestMessagesAreMaskedBeforeTheyAreCut(t *testing.T) {
	got := message(strings.Repeat("x", maxMessage-20) + " redis://:SECRETSECRETSECRET@host")
	if strings.Contains(got, "SECRET") {
		t.Errorf("got %q", got[maxMessage-20:])
	}
}

func TestMessagesOfBuiltInAndCustomKindsAreMasked(t *testing.T) {
	const condition = `"status":{"conditions":[{"type":"Ready","status":"False","message":"dial password=SECRET"}]}}`
	read := func(r Resource) Object {
		object, err := NewConverter().FromJSON(r, []byte(`{"metadata":{"name":"a","namespace":"b"},`+condition))
		if err != nil {
			t.Fatal(err)
		}
		return object
	}
	for _, got := range []string{read(SIGExports).(*Export).Conditions.Get("Ready").Message, read(Nodes).(*Node).Ready().Message} {
		if got != "dial password=[masked]" {
			t.Errorf("got %q", got)
		}
	}
}

func TestALongMessageKeepsItsCause(t *testing.T) {
	got := message("failed to pull: " + strings.Repeat("é", maxMessage) + ": no such host")
	if !strings.HasPrefix(got, "failed to pull") || !strings.HasSuffix(got, "é: no such host") || len(got) > maxMessage+len("…") {
		t.Errorf("got %q", got)
	}
}

func TestALongMountErrorKeepsItsEnd(t *testing.T) {
	path := "/var/lib/kubelet/pods/" + strings.Repeat("0f", 18) + "/volumes/kubernetes.io~csi/pvc-" + strings.Repeat("1a", 18) + "/mount "
	const end = "Output: mount.nfs: Connection refused"
	if got := storageError("mount failed: " + strings.Repeat(path, 10) + end); !strings.HasSuffix(got, end) {
		t.Errorf("got %q", got)
	}
	if short := "mount failed: " + path + end; storageError(short) != short {
		t.Errorf("a short error became %q", storageError(short))
	}
}
