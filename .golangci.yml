version: "2"

run:
  tests: true
  timeout: 15m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - forbidigo
    - gocognit
    - gocritic
    - intrange
    - makezero
    - mirror
    - modernize
    - nilerr
    - nolintlint
    - predeclared
    - reassign
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    # Each layer may import only these packages of the project.
    depguard:
      rules:
        templates:
          files: ["!$test", "!**/krew/**"]
          list-mode: lax
          deny:
            - {pkg: text/template, desc: "it makes the linker keep every exported method, and the program a fifth larger"}
            - {pkg: html/template, desc: "it makes the linker keep every exported method, and the program a fifth larger"}
        model:
          files: ["**/internal/model/**", "**/internal/catalog/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/kubectl-fleet/kubectl-fleet/, desc: see the direction of imports in docs/architecture.md}]
          allow:
            - github.com/kubectl-fleet/kubectl-fleet/internal/catalog/
            - github.com/kubectl-fleet/kubectl-fleet/internal/model/
            - github.com/kubectl-fleet/kubectl-fleet/internal/text/
        kinds:
          files: ["**/internal/kinds/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/kubectl-fleet/kubectl-fleet/, desc: see the direction of imports in docs/architecture.md}]
          allow:
            - github.com/kubectl-fleet/kubectl-fleet/internal/catalog/signatures
            - github.com/kubectl-fleet/kubectl-fleet/internal/kinds/
            - github.com/kubectl-fleet/kubectl-fleet/internal/model/event
            - github.com/kubectl-fleet/kubectl-fleet/internal/text/
        engine:
          files: ["**/internal/engine/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/kubectl-fleet/kubectl-fleet/, desc: see the direction of imports in docs/architecture.md}]
          allow:
            - github.com/kubectl-fleet/kubectl-fleet/internal/kinds
            - github.com/kubectl-fleet/kubectl-fleet/internal/model/event
            - github.com/kubectl-fleet/kubectl-fleet/internal/sets
            - github.com/kubectl-fleet/kubectl-fleet/internal/text/
        pure:
          files: ["**/internal/explain/scheduling/**", "**/internal/mcs/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/kubectl-fleet/kubectl-fleet/, desc: see the direction of imports in docs/architecture.md}]
          allow:
            - github.com/kubectl-fleet/kubectl-fleet/internal/catalog/
            - github.com/kubectl-fleet/kubectl-fleet/internal/kinds
            - github.com/kubectl-fleet/kubectl-fleet/internal/model/
            - github.com/kubectl-fleet/kubectl-fleet/internal/sets
            - github.com/kubectl-fleet/kubectl-fleet/internal/text/
        joins:
          files: ["**/internal/joins/**", "**/internal/rule/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/kubectl-fleet/kubectl-fleet/, desc: see the direction of imports in docs/architecture.md}]
          allow:
            - github.com/kubectl-fleet/kubectl-fleet/internal/catalog/
            - github.com/kubectl-fleet/kubectl-fleet/internal/kinds
            - github.com/kubectl-fleet/kubectl-fleet/internal/model/
            - github.com/kubectl-fleet/kubectl-fleet/internal/sets
            - github.com/kubectl-fleet/kubectl-fleet/internal/text/
            - github.com/kubectl-fleet/kubectl-fleet/internal/engine
            - github.com/kubectl-fleet/kubectl-fleet/internal/explain/scheduling
            - github.com/kubectl-fleet/kubectl-fleet/internal/joins
            - github.com/kubectl-fleet/kubectl-fleet/internal/mcs
        rules:
          files: ["**/internal/rules/*/*.go", "**/internal/explain/**", "**/internal/health/**", "**/internal/whatif/**", "**/internal/await/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/kubectl-fleet/kubectl-fleet/, desc: see the direction of imports in docs/architecture.md}]
          allow:
            - github.com/kubectl-fleet/kubectl-fleet/internal/catalog/
            - github.com/kubectl-fleet/kubectl-fleet/internal/kinds
            - github.com/kubectl-fleet/kubectl-fleet/internal/model/
            - github.com/kubectl-fleet/kubectl-fleet/internal/sets
            - github.com/kubectl-fleet/kubectl-fleet/internal/text/
            - github.com/kubectl-fleet/kubectl-fleet/internal/explain/
            - github.com/kubectl-fleet/kubectl-fleet/internal/health
            - github.com/kubectl-fleet/kubectl-fleet/internal/joins
            - github.com/kubectl-fleet/kubectl-fleet/internal/mcs
            - github.com/kubectl-fleet/kubectl-fleet/internal/rule$
        sources:
          files: ["**/internal/source/**", "**/watch/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/kubectl-fleet/kubectl-fleet/, desc: see the direction of imports in docs/architecture.md}]
          allow:
            - github.com/kubectl-fleet/kubectl-fleet/internal/catalog/
            - github.com/kubectl-fleet/kubectl-fleet/internal/kinds
            - github.com/kubectl-fleet/kubectl-fleet/internal/model/
            - github.com/kubectl-fleet/kubectl-fleet/internal/sets
            - github.com/kubectl-fleet/kubectl-fleet/internal/text/
            - github.com/kubectl-fleet/kubectl-fleet/internal/crash
            - github.com/kubectl-fleet/kubectl-fleet/internal/source/
        storage:
          files: ["**/internal/storage/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/kubectl-fleet/kubectl-fleet/, desc: see the direction of imports in docs/architecture.md}]
          allow:
            - github.com/kubectl-fleet/kubectl-fleet/internal/catalog/
            - github.com/kubectl-fleet/kubectl-fleet/internal/kinds
            - github.com/kubectl-fleet/kubectl-fleet/internal/model/
            - github.com/kubectl-fleet/kubectl-fleet/internal/sets
            - github.com/kubectl-fleet/kubectl-fleet/internal/text/
            - github.com/kubectl-fleet/kubectl-fleet/internal/crash
            - github.com/kubectl-fleet/kubectl-fleet/internal/source/kubeconfig
            - github.com/kubectl-fleet/kubectl-fleet/internal/storage/
        output:
          files: ["**/internal/output/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/kubectl-fleet/kubectl-fleet/, desc: see the direction of imports in docs/architecture.md}]
          allow:
            - github.com/kubectl-fleet/kubectl-fleet/internal/catalog/
            - github.com/kubectl-fleet/kubectl-fleet/internal/kinds
            - github.com/kubectl-fleet/kubectl-fleet/internal/model/
            - github.com/kubectl-fleet/kubectl-fleet/internal/sets
            - github.com/kubectl-fleet/kubectl-fleet/internal/text/
            - github.com/kubectl-fleet/kubectl-fleet/internal/output/
            - github.com/kubectl-fleet/kubectl-fleet/internal/storage/recording
        actions:
          files: ["**/actions/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/kubectl-fleet/kubectl-fleet/, desc: see the direction of imports in docs/architecture.md}]
          allow:
            - github.com/kubectl-fleet/kubectl-fleet/internal/console
            - github.com/kubectl-fleet/kubectl-fleet/internal/crash
            - github.com/kubectl-fleet/kubectl-fleet/internal/explain/rollout
            - github.com/kubectl-fleet/kubectl-fleet/internal/explain/scheduling
            - github.com/kubectl-fleet/kubectl-fleet/internal/kinds
            - github.com/kubectl-fleet/kubectl-fleet/internal/mcs
            - github.com/kubectl-fleet/kubectl-fleet/internal/model/
            - github.com/kubectl-fleet/kubectl-fleet/internal/output/preview
            - github.com/kubectl-fleet/kubectl-fleet/internal/selection
            - github.com/kubectl-fleet/kubectl-fleet/internal/source/
            - github.com/kubectl-fleet/kubectl-fleet/internal/storage/journal
            - github.com/kubectl-fleet/kubectl-fleet/internal/text/
        sessions:
          files: ["**/internal/{console,fleet,inventory,launch,live,offline,query,recorder,selection}/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/kubectl-fleet/kubectl-fleet/actions, desc: only cmd wires in the actions}
            - {pkg: github.com/kubectl-fleet/kubectl-fleet/tui, desc: only cmd starts the screen}
            - {pkg: github.com/kubectl-fleet/kubectl-fleet/internal/demo, desc: only cmd starts the demo}
        tui:
          files: ["**/tui/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/kubectl-fleet/kubectl-fleet/, desc: see the direction of imports in docs/architecture.md}]
          allow:
            - github.com/kubectl-fleet/kubectl-fleet/internal/catalog/
            - github.com/kubectl-fleet/kubectl-fleet/internal/crash
            - github.com/kubectl-fleet/kubectl-fleet/internal/model/
            - github.com/kubectl-fleet/kubectl-fleet/internal/output/
            - github.com/kubectl-fleet/kubectl-fleet/internal/storage/mutes
            - github.com/kubectl-fleet/kubectl-fleet/internal/storage/recording
            - github.com/kubectl-fleet/kubectl-fleet/internal/testing/pseudoterm
            - github.com/kubectl-fleet/kubectl-fleet/internal/text/
            - github.com/kubectl-fleet/kubectl-fleet/tui/internal/
    forbidigo:
      forbid:
        - pattern: ^synctest\.Test$
          msg: it can crash the race detector; use fakeclock.Test
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # The defaults, but for QF1008: service.Edited.At says more than service.At.
      checks: [all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, -QF1008]
    thelper:
      test: {begin: false}
      benchmark: {begin: false}
      tb: {name: false}
  exclusions:
    presets:
      - std-error-handling
    rules:
      - path: _test\.go
        linters: [unparam]
      # net/rpc dictates the signatures of its methods.
      - path: bench/simulator\.go
        linters: [unparam]

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
