about: The claim's volume was deleted.
objects: [{<<: *bound, status: {phase: Lost}}]
expect:
- {reason: ClaimLost, object: PersistentVolumeClaim db/data-pg-0, severity: warning, says: [pv-0]}
nearMiss: {about: The volume is there., objects: [*bound, *pvInB]}
