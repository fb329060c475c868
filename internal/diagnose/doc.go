// Package diagnose turns Changes into Events.
//
// Each cluster holds slim objects and indexes over them. A Change updates those, and marks the
// subjects that it bears on. Evaluate then runs the rule of each marked subject, and nothing else.
//
// A rule reads the cluster and the supplied time, and speaks through a judgement:
//
//   - report states a finding. One that the rule no longer reports is resolved.
//   - hold keeps findings as they are, because what they rest on is unknown.
//   - follow, wakeAt and cause ask for the rule to run again: when another subject changes, at a
//     time, or when a possible cause opens or resolves. They last until the rule next runs, and
//     healthy subjects ask for none, so only trouble costs memory.
//   - lookup, confirmed and upToDate guard a conclusion with a read that bypasses the watch.
//
// To add a rule, give it a topic in subject.go, mark its subjects from cluster.index, and put a
// scenario in testdata/scenarios.
package diagnose
