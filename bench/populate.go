package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/testing/controlplane"
)

const (
	// The first chronicFindings applications each have a pod that has long been unready.
	chronicFindings = 50
	oldReplicaSets  = 3
)

var create metav1.CreateOptions

// populate fills a real cluster, unless an earlier run has. No controller runs, so it writes their objects too.
func populate(ctx context.Context, cluster *controlplane.Cluster, size Size) error {
	client := cluster.Client
	namespaces, finished := client.CoreV1().Namespaces(), fixture.Namespace("populated")
	if _, err := namespaces.Get(ctx, finished.Name, metav1.GetOptions{}); err == nil {
		return nil
	}
	err := inParallel(ctx, size.namespaces(), func(ctx context.Context, n int) error {
		_, err := namespaces.Create(ctx, fixture.Namespace(namespaceName(n)), create)
		return err
	})
	if err != nil {
		return fmt.Errorf("%w; if an earlier run was interrupted, remove its -data directory", err)
	}
	err = inParallel(ctx, size.Nodes, func(ctx context.Context, n int) error { return cluster.AddNode(ctx, newNode(n)) })
	if err == nil {
		err = inParallel(ctx, size.Services, func(ctx context.Context, n int) error { return createApplication(ctx, client, size, n) })
	}
	if err == nil {
		err = inParallel(ctx, size.namespaces(), func(ctx context.Context, n int) error {
			age := 30 * 24 * time.Hour
			if n > 0 && n == size.namespaces()-1 {
				age = 3 * time.Hour
			}
			return cluster.AgeNamespace(ctx, namespaceName(n), age)
		})
	}
	if err == nil {
		_, err = namespaces.Create(ctx, finished, create)
	}
	return err
}

// createApplication makes a Deployment with its pods, ReplicaSets, Service and an Event. One in four also has an
// Ingress, a Job and a NetworkPolicy.
func createApplication(ctx context.Context, client kubernetes.Interface, size Size, n int) error {
	service := newService(n)
	// Choosing the address spares the server a search for a free one.
	service.Spec.ClusterIP = clusterIP(n)
	namespace := service.Namespace
	service, err := client.CoreV1().Services(namespace).Create(ctx, service, create)
	if err != nil {
		return err
	}
	var pods []*corev1.Pod
	for ordinal := range size.Replicas {
		running := size.newPod(n, ordinal)
		fixture.SetReady(running, ordinal > 0 || n >= chronicFindings, time.Now())
		pod, err := client.CoreV1().Pods(namespace).Create(ctx, running, create)
		if err != nil {
			return err
		}
		running.Status.QOSClass = pod.Status.QOSClass
		pod.Status, pods = running.Status, append(pods, pod)
		if _, err := client.CoreV1().Pods(namespace).UpdateStatus(ctx, pod, metav1.UpdateOptions{FieldManager: "kubelet"}); err != nil {
			return err
		}
	}
	_, sliceErr := client.DiscoveryV1().EndpointSlices(namespace).Create(ctx, fixture.EndpointSlice(service, pods), create)
	_, eventErr := client.CoreV1().Events(namespace).Create(ctx, &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Name: service.Name}, Reason: "Pulled", Message: "Container image already present on machine", LastTimestamp: metav1.Now(),
		InvolvedObject: corev1.ObjectReference{Kind: "Pod", Namespace: namespace, Name: pods[0].Name},
	}, create)
	err = errors.Join(sliceErr, eventErr, createDeployment(ctx, client, size, n, pods))
	if err != nil || n%4 != 0 {
		return err
	}
	return createExtras(ctx, client, namespace, service.Name)
}

func createDeployment(ctx context.Context, client kubernetes.Interface, size Size, n int, pods []*corev1.Pod) error {
	service, replicas := newService(n), int32(size.Replicas)
	deployment := fixture.Deployment(service.Namespace, service.Name, replicas)
	deployment.Annotations = map[string]string{kinds.RevisionAnnotation: fmt.Sprint(oldReplicaSets + 1)}
	deployment.Spec.Template.Spec = size.newPod(n, 0).Spec
	spec := &deployment.Spec.Template.Spec
	spec.NodeName = ""
	spec.Containers[0].Env = append(spec.Containers[0].Env, corev1.EnvVar{Name: "BACKEND_URL", Value: "http://" + newService(n-n%servicesInNamespace+(n+1)%servicesInNamespace).Name})
	deployments := client.AppsV1().Deployments(service.Namespace)
	deployment, err := deployments.Create(ctx, deployment, create)
	if err != nil {
		return err
	}
	ready := int32(len(slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return !fixture.IsReady(pod) })))
	deployment.Status = appsv1.DeploymentStatus{ObservedGeneration: 1, Replicas: replicas, UpdatedReplicas: replicas, ReadyReplicas: ready, AvailableReplicas: ready}
	_, err = deployments.UpdateStatus(ctx, deployment, metav1.UpdateOptions{})
	for revision := 1; revision <= oldReplicaSets+1 && err == nil; revision++ {
		set := &appsv1.ReplicaSet{
			ObjectMeta: metav1.ObjectMeta{
				Name: fmt.Sprint(service.Name, "-", revision), Labels: deployment.Spec.Template.Labels, Annotations: map[string]string{kinds.RevisionAnnotation: fmt.Sprint(revision)},
				OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(deployment, appsv1.SchemeGroupVersion.WithKind("Deployment"))},
			},
			Spec: appsv1.ReplicaSetSpec{Replicas: new(int32), Selector: deployment.Spec.Selector, Template: deployment.Spec.Template},
		}
		if revision > oldReplicaSets {
			set.Name, set.Spec.Replicas = size.newPod(n, 0).OwnerReferences[0].Name, &replicas
		}
		_, err = client.AppsV1().ReplicaSets(service.Namespace).Create(ctx, set, create)
	}
	return err
}

func createExtras(ctx context.Context, client kubernetes.Interface, namespace, app string) error {
	meta := metav1.ObjectMeta{Name: app}
	_, ingressErr := client.NetworkingV1().Ingresses(namespace).Create(ctx, fixture.Ingress(namespace, app, app+".example.com"), create)
	_, policyErr := client.NetworkingV1().NetworkPolicies(namespace).Create(ctx, &networkingv1.NetworkPolicy{ObjectMeta: meta, Spec: networkingv1.NetworkPolicySpec{
		PodSelector: metav1.LabelSelector{MatchLabels: map[string]string{fixture.AppLabel: app}},
		Ingress:     []networkingv1.NetworkPolicyIngressRule{{From: []networkingv1.NetworkPolicyPeer{{NamespaceSelector: &metav1.LabelSelector{}}}}},
	}}, create)
	job := &batchv1.Job{ObjectMeta: meta}
	job.Spec.Template.Spec = fixture.Pod(namespace, app, app, "").Spec
	job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
	_, jobErr := client.BatchV1().Jobs(namespace).Create(ctx, job, create)
	return errors.Join(ingressErr, policyErr, jobErr)
}

// breakSomething opens one new finding, whose age then ticks on the screen.
func breakSomething(ctx context.Context, client kubernetes.Interface) error {
	ingresses, ingress := client.NetworkingV1().Ingresses(namespaceName(0)), fixture.Ingress(namespaceName(0), "deleted", "deleted.example.com")
	if err := ingresses.Delete(ctx, ingress.Name, metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	_, err := ingresses.Create(ctx, ingress, create)
	return err
}
