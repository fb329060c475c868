package kinds

import (
	corev1 "k8s.io/api/core/v1"
)

func init() {
	declareTyped(ConfigMaps, ResourceInfo{Plural: "configmaps", Kind: "ConfigMap", Namespaced: true, Access: OnDemand, MetadataOnly: true},
		(*Converter).configMap, editMeta)
}

// ConfigMap is when one was last written, and by whom. Its data is never asked for.
type ConfigMap struct {
	Meta
	Edited
}

func (c *Converter) configMap(m *corev1.ConfigMap) *ConfigMap {
	return &ConfigMap{Meta: c.meta(&m.ObjectMeta), Edited: c.lastEdit(&m.ObjectMeta)}
}
