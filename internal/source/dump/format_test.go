package dump

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

func TestEveryFormGivesTheSameObjects(t *testing.T) {
	items := []string{
		`{"apiVersion":"v1","kind":"Pod","metadata":{"namespace":"shop","name":"web-1","labels":{"app":"wéb"},` +
			`"annotations":{"note":"---\nitems:\n- apiVersion: v1\nWarning: \"]}\\"}},"spec":{"nodeName":"n1","novel":[1,2]},"status":{"phase":"Pending"}}`,
		service("shop", "web"),
		`{"apiVersion":"example.com/v1","kind":"Widget","metadata":{"name":"w"},"items":[1,"two"],"spec":"odd"}`,
	}
	jsonList, yamlList := indented(listOf(items...)), asYAML(listOf(items...))
	documents := asYAML(items[0]) + "---\n" + asYAML(items[1]) + "---\n" + asYAML(items[2])
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
		encoded, err := unicode.UTF16(order, mark).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		must(t, err)
		return encoded
	}
	const warning = "Warning: v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice\n"
	forms := map[string]string{
		"YAML list":              yamlList,
		"documents":              documents,
		"empty documents":        "---\n---\n# nothing\n--- # first\n" + documents + "---\n\n...\n---",
		"appended with >>":       asYAML(items[0]) + asYAML(items[1]) + asYAML(items[2]),
		"indented items":         "kind: List\napiVersion: v1\nitems: # all\n\n  - " + strings.Join(items, "\n# next\n  - ") + "\n",
		"indented as a whole":    "    " + strings.ReplaceAll(yamlList, "\n", "\n    "),
		"flow style":             "---\n{\n  apiVersion: \"v1\",\n  items: [" + strings.Join(items, ",\n") + ",],\n  kind: \"List\",\n}\n",
		"JSON lines":             strings.Join(items, "\n"),
		"JSON array":             indented("[" + strings.Join(items, ",") + "]"),
		"YAML sequence":          asYAML("[" + strings.Join(items, ",") + "]"),
		"list in a list":         listOf(listOf(items...)),
		"copied from a web page": strings.NewReplacer("  ", "\u00a0\u00a0", "List", "\u00a0List").Replace(yamlList),
		"JSON from a web page":   strings.ReplaceAll(jsonList, "  ", "\u00a0 "),
		"a comment above JSON":   "// saved on Monday\n" + jsonList,
		"a key twice":            strings.Replace(yamlList, "nodeName: n1", "nodeName: n0\n    nodeName: n1", 1),
		"no final newline":       strings.TrimSpace(yamlList),
		"BOM and CRLF":           "\ufeff" + strings.ReplaceAll(yamlList, "\n", "\r\n"),
		"BOM and CRLF, JSON":     "\ufeff" + strings.ReplaceAll(jsonList, "\n", "\r\n"),
		"UTF-16LE":               utf16(unicode.LittleEndian, unicode.UseBOM, yamlList),
		"UTF-16BE":               utf16(unicode.BigEndian, unicode.UseBOM, jsonList),
		"Latin-1 in a comment":   "# caf\xe9\n" + strings.Replace(yamlList, "items:", "items: # caf\xe9", 1),
		"warning on YAML":        warning + yamlList,
		"warning on JSON":        warning + "E0105 02:57:10.123456   812 memcache.go:287] couldn't get resource list: x\n" + jsonList,
		"error below":            yamlList + "Error from server (Forbidden): nodes is forbidden: User \"a\" cannot list\n",
		"pasted into a ticket":   "```yaml\n$ kubectl get pods,svc -o yaml\n" + yamlList + "```\n",
		"an alias above":         "k get all -A -oyaml\n\n" + yamlList,
		"prompts around":         "[root@master ~]# oc get all -o yaml\n" + yamlList + "[root@master ~]# \n",
		"prompts between":        "me@box:~/x$ k get po -o yaml\n" + asYAML(items[0]) + "me@box:~/x$ k get svc -o yaml\n" + asYAML(items[1]) + "me@box:~/x$",
		"a sentence above JSON":  "Here is what I get, on 1.31:\n➜  ~ k get all -ojson\n" + jsonList + "Thanks for looking!\n",
		"gzip":                   gzipped(t, yamlList),
		"tar.gz, with clutter":   gzipped(t, tarred(t, map[string]string{"d/all": jsonList, "d/._all": "\x00\x05", "d/README": "Hello: [there\n"})),
		"zip":                    zipped(t, map[string]string{`d\all.txt`: yamlList, "shot.png": "\x89PNG\x00\x00"}),
		"gzip within an archive": tarred(t, map[string]string{"all.gz": gzipped(t, documents)}),
	}
	want := mustRead(t, defaultLimits, jsonList, "-")
	if want.names() != "Pod:shop/web-1 Service:shop/web" || !reflect.DeepEqual(want.listed, map[string]string{"Pod": "shop", "Service": "shop"}) {
		t.Fatalf("the JSON list gave %s, listed in %v", want.names(), want.listed)
	}
	for name, text := range forms {
		t.Run(name, func(t *testing.T) {
			file := "saved.dat"
			// In a folder, only a file's name can tell prose with objects below it from a log.
			if strings.Contains(name, "sentence") || strings.Contains(name, "alias") {
				file = "saved.yaml"
			}
			root := writeTree(t, map[string]string{file: text})
			for _, path := range []string{filepath.Join(root, file), root} {
				if got := mustRead(t, defaultLimits, "", path); !reflect.DeepEqual(got, want) {
					t.Errorf("%s gave %s, listed in %v", path, got.names(), got.listed)
				}
			}
		})
	}
}

func TestItemsOfASmallListMayShareAnchors(t *testing.T) {
	got := mustRead(t, defaultLimits, `apiVersion: v1
kind: List
items:
- &pod {apiVersion: v1, kind: Pod, metadata: {name: a, namespace: shop, uid: u}}
- metadata: {name: b}
  <<: [*pod, {kind: Service}]
`, "-")
	if got.names() != "Pod:default/b Pod:shop/a" {
		t.Errorf("got %s", got.names())
	}
}

func TestValuesThatAnotherToolRespelled(t *testing.T) {
	fleet, at, err := readWith(defaultLimits, `apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: n1, namespace: kube-node-lease}
spec: {renewTime: "2026-01-05T03:00:00Z"}
---
apiVersion: v1
kind: Node
metadata:
  name: n1
  labels: {gpu: y, since: 2026-01-05}
  creationTimestamp: 2026-01-05 05:00:00+02:00
spec: {unschedulable: yes}
status:
  allocatable: {pods: 0x10, cpu: .5}
  conditions: [{type: Ready, status: True}]
`, "-")
	must(t, err)
	objects := fleet[DefaultContext].objects
	node, lease := objects["Node:n1"].(*kinds.Node), objects["Lease:kube-node-lease/n1"].(*kinds.Lease)
	if !node.Ready().True() || !node.Created.Std().Equal(at) || !lease.Renewed.Equal(at) || at.Hour() != 3 {
		t.Errorf("got %+v and %+v at %s", *node, *lease, at)
	}
	if node.Labels.String() != "gpu=y,since=2026-01-05" || !node.Unschedulable || node.MaxPods != 16 || node.Allocatable.MilliCPU != 500 {
		t.Errorf("got %q, %t, %d and %v", node.Labels, node.Unschedulable, node.MaxPods, node.Allocatable)
	}
}

func TestOlderAndNewerAPIsOfAKind(t *testing.T) {
	fleet, at, err := readWith(defaultLimits, listOf(
		object("extensions/v1beta1", "Deployment", "shop", "web"),
		`{"apiVersion":"events.k8s.io/v1","kind":"Event","metadata":{"namespace":"shop","name":"e"},"reason":"ProvisioningFailed","type":"Warning",`+
			`"note":"no quota","deprecatedSource":{"host":"n1"},"regarding":{"kind":"PersistentVolumeClaim","namespace":"shop","name":"data"},"deprecatedLastTimestamp":"2026-01-05T02:00:00Z"}`,
	), "-")
	must(t, err)
	if got := fleet[DefaultContext].names(); got != "Deployment:shop/web Event:shop/e" || at.Hour() != 2 {
		t.Fatalf("got %s at %s", got, at)
	}
	if e := fleet[DefaultContext].objects["Event:shop/e"].(*kinds.CoreEvent); e.Host != "n1" || e.Message != "no quota" {
		t.Errorf("got %+v", e)
	}
}

func TestBrokenInputNamesThePlace(t *testing.T) {
	good := asYAML(listOf(podJSON("a", "p1"), podJSON("a", "p2")))
	pretty := indented(listOf(podJSON("a", "p1"), podJSON("a", "p2")))
	for name, c := range map[string]struct{ text, want string }{
		"YAML syntax":          {strings.Replace(good, "name: p2", "name: p2: x", 1), "line 12: invalid YAML: mapping values"},
		"in a later document":  {good + "---\na: b\n\tc: d\n", "line 20: invalid YAML"},
		"before the items":     {"note: a\nb: c: d\n" + good, "line 2: invalid YAML"},
		"after the items":      {strings.Replace(good, "kind: List", "kind: List: x", 1), "line 15: invalid YAML"},
		"CR between documents": {strings.ReplaceAll(good+"---\n"+good, "\n", "\r"), "line 1: lines end in CR alone"},
		"a zip within gzip":    {gzipped(t, zipped(t, tree{"a": good})), "only as a file of its own"},
		"YAML cut short":       {strings.Split(good, "kind: List")[0], "cut short"},
		"JSON syntax":          {strings.Replace(pretty, `"p2"`, `p2`, 1), "line 18: invalid JSON"},
		"missing comma":        {strings.Replace(pretty, "},\n        {", "}\n        {", 1), "line 13: invalid JSON"},
		"JSON cut short":       {pretty[:200], "cut short"},
		"gzip cut short":       {gzipped(t, good)[:40], "cut short"},
		"wrong type":           {"\n\n" + asYAML(podJSON("a", "p")) + "spec: {containers: 3}\n", "line 3: Pod a/p: not a valid Pod"},
		"wrong type in a list": {strings.Replace(good, "    name: p2", "    labels: 3\n    name: p2", 1), "line 9: Pod a/p2"},
		"in a long JSON list":  {listOf(slices.Repeat([]string{object("v1", "Pod", "a", "")}, 3000)...), "line 1: a Pod has no metadata.name"},
		"a huge zstd window":   {"\x28\xb5\x2f\xfd\x00\x98\x09\x00\x00a", "window is over the limit of 128 MiB"},
		"no name":              {"apiVersion: v1\nkind: Pod\n", "line 1: a Pod has no metadata.name"},
		"no apiVersion":        {"kind: Pod\nmetadata: {name: p}\n", "Pod p has no apiVersion"},
		"item with no kind":    {listOf(`{"metadata":{"name":"p"}}`), "no kind"},
		"describe":             {"Name:             web-1\nNamespace:        shop\nPriority:         0\n", "`kubectl describe`; save the objects themselves with `kubectl get"},
		"table":                {"Warning: old\nNAME    READY   STATUS\nweb-1   1/1     Running\n", "a table, as `kubectl get` prints without -o yaml"},
		"prose":                {"The pods were down all night.\n", "no Kubernetes objects"},
		"empty":                {"", "no Kubernetes objects"},
		"binary":               {"\x7fELF\x02\x01\x01\x00\x00", "not text"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(writeTree(t, map[string]string{"in": c.text}), "in")
			fleet, _, err := readWith(defaultLimits, "", path)
			if err == nil || !strings.HasPrefix(err.Error(), path+": ") || !strings.Contains(err.Error(), c.want) || len(fleet) > 0 {
				t.Errorf("got %v and %d contexts, want %q", err, len(fleet), c.want)
			}
		})
	}
}

func TestAFolderWithNothingReadableSaysWhy(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"b.yaml: line 2: invalid YAML": {"b.yaml": "a: b\n\tc: d\n"},
		"x.tgz:in/b.json: line 1":      {"x.tgz": gzipped(t, tarred(t, map[string]string{"in/b.json": `{"a":}`}))},
		"pods.txt: this is a table":    {"pods.txt": "NAME    READY\nweb-1   1/1\n"},
		"no Kubernetes objects":        {"values.yaml": "replicas: 3\n"},
	} {
		if _, _, err := readWith(defaultLimits, "", writeTree(t, files)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWholeNumbersWithAPoint(t *testing.T) {
	got := mustRead(t, defaultLimits, `{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"web","uid":"u"},"spec":{"replicas": 20.0}}`, "-")
	if wanted := got.objects["Deployment:default/web"].(*kinds.Workload).Wanted; wanted != 20 {
		t.Errorf("got %d replicas", wanted)
	}
}
