package kinds

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Edit is the latest write to an object, apart from its status. It has been as it is since At, which is zero when
// nothing proves that: kubectl leaves managedFields out of what it prints.
type Edit struct {
	At      Time
	Manager string
}

// Edited is embedded in a kind, which thereby has the method LastEdit.
type Edited = Edit

// LastEdit lets an object's Edit be read without knowing its kind.
func (e Edit) LastEdit() Edit { return e }

func (c *Converter) lastEdit(m *metav1.ObjectMeta) Edit {
	edit := lastEdit(m)
	edit.Manager = c.share(edit.Manager)
	return edit
}

func lastEdit(m *metav1.ObjectMeta) (edit Edit) {
	for i := range m.ManagedFields {
		if entry := &m.ManagedFields[i]; entry.Time != nil && entry.Subresource != "status" && TimeOf(entry.Time.Time) >= edit.At {
			edit = Edit{TimeOf(entry.Time.Time), entry.Manager}
		}
	}
	// The generation counts edits to the spec.
	if edit.At == 0 && m.Generation == 1 {
		edit.At = TimeOf(m.CreationTimestamp.Time)
	}
	return edit
}

func lastWrite(m *metav1.ObjectMeta) (latest Time) {
	for i := range m.ManagedFields {
		latest = max(latest, optionalTime(m.ManagedFields[i].Time))
	}
	return latest
}

func (o *jsonObject) lastEdit() Edit {
	m := metav1.ObjectMeta{Generation: o.Metadata.Generation, CreationTimestamp: metav1.NewTime(o.Metadata.CreationTimestamp.time().Std())}
	for _, entry := range o.Metadata.ManagedFields {
		m.ManagedFields = append(m.ManagedFields, metav1.ManagedFieldsEntry{
			Manager: string(entry.Manager), Subresource: string(entry.Subresource), Time: new(metav1.NewTime(entry.Time.time().Std())),
		})
	}
	return lastEdit(&m)
}

// LastEdit returns an object's, which is zero for a kind that keeps none.
func LastEdit(object Object) Edit {
	if edited, keeps := object.(interface{ LastEdit() Edit }); keeps {
		return edited.LastEdit()
	}
	return Edit{}
}
