version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    misspell:
      locale: UK
      mode: restricted
    nolintlint:
      require-explanation: true
      require-specific: true
    # Goroutines in protocols and the order of imports are checked by cmd/hearsay's tests.
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$
          msg: the wall clock must not shape a result
        - pattern: ^math\.(Exp|Exp2|Expm1|Log|Log2|Log10|Log1p|Pow|Cbrt|Hypot|A?(Sin|Cos|Tan)h?|A(sin|cos|tan)[h2]?|Sincos|Erf.*|Gamma|FMA)$
          msg: processor-dependent maths must not shape a result
    depguard:
      rules:
        randomness:
          files: ["!$test"]
          deny:
            - pkg: math/rand
              desc: draw from sim/rng, or from the host
        distributions:
          files: ["!$test", "!**/sim/study/**"]
          deny:
            - pkg: gonum.org/v1/gonum/stat/distuv
              desc: its results differ between processors
  exclusions:
    presets: [std-error-handling]
    rules:
      # These time the machine or run on it, and store nothing that a run computes.
      - path: (_test\.go|^cmd/|^protocol/tcphost/|^sim/(live|bench|study)/|^sim/engine/(crew|pacer)\.go)
        text: the wall clock
      # Presentation may round as the processor likes.
      - path: (_test\.go|^reports/|^sim/bench/)
        text: processor-dependent maths

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/hearsay-sim/hearsay]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
