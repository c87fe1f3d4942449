version: "2"

run:
  tests: true
  allow-serial-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - gosec
    - intrange
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars

  settings:
    errcheck:
      exclude-functions:
        - (github.com/jackc/pgx/v5.Tx).Rollback # Deferred, and a no-op after a commit.

    gosec:
      excludes:
        - G104 # errcheck covers this.
        - G304 # The files that we open are the ones that the operator names,
        - G703 # on the command line or in the environment.
        - G404 # math/rand gives jitter and seeded simulations; secrets use crypto/rand.

    nolintlint:
      require-explanation: true
      require-specific: true

    revive:
      rules:
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,testing.TB" }]
        - name: context-keys-type
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: exported
          arguments: [disableStutteringCheck]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: time-naming
        - name: unexported-return
        - name: var-naming

    # The import order of docs/developers/architecture.md, from the bottom. A new package under internal is a feature.
    depguard:
      rules:
        data:
          files: ["**/configs/**", "**/migrations/*.go", "!$test"]
          list-mode: lax
          deny:
            - { pkg: nightbook/, desc: imports run one way }
        infra:
          files: ["**/internal/infra/**", "!$test"]
          list-mode: lax
          allow: [nightbook/internal/infra/, nightbook/master/refusal, nightbook/migrations]
          deny:
            - { pkg: nightbook/, desc: imports run one way }
        master:
          files: ["**/master/*.go", "**/master/*/*.go", "!$test"]
          list-mode: lax
          allow: [nightbook/master/, nightbook/configs/messages, nightbook/internal/infra/prune]
          deny:
            - { pkg: nightbook/, desc: imports run one way }
        pure:
          files: ["**/ical/*.go", "**/reconcile/*.go", "**/reconcile/festival/*.go", "**/master/terms/*.go", "!$test"]
          list-mode: lax
          allow: [nightbook/ical, nightbook/master, nightbook/internal/infra/charset]
          deny:
            - { pkg: nightbook/, desc: imports run one way }
            - { pkg: github.com/jackc/, desc: this package uses no database }
            - { pkg: database/sql, desc: this package uses no database }
            - { pkg: net/http, desc: this package uses no network }
        channels-and-rescue:
          files: ["**/channels/*.go", "**/reconcile/rescue/*.go", "!$test"]
          list-mode: lax
          allow: [nightbook/ical, nightbook/master, nightbook/internal/infra/]
          deny:
            - { pkg: nightbook/, desc: imports run one way }
        drivers:
          files: ["**/channels/*/*.go", "!$test"]
          list-mode: lax
          allow: [nightbook/channels, nightbook/reconcile$, nightbook/ical, nightbook/master, nightbook/internal/infra/]
          deny:
            - { pkg: nightbook/, desc: imports run one way }
        features:
          files: ["**/internal/**", "!**/internal/{api,web,metrics,daemon,demo,doctor,testkit}/**", "!$test"]
          deny:
            - { pkg: nightbook/internal/app$, desc: imports run one way }
            - { pkg: nightbook/internal/api, desc: imports run one way }
            - { pkg: nightbook/internal/web, desc: imports run one way }
            - { pkg: nightbook/internal/metrics, desc: imports run one way }
            - { pkg: nightbook/internal/daemon, desc: imports run one way }
            - { pkg: nightbook/internal/demo, desc: imports run one way }
            - { pkg: nightbook/internal/doctor, desc: imports run one way }
        faces:
          files: ["**/internal/{api,web,metrics}/**", "!$test"]
          deny:
            - { pkg: nightbook/internal/api$, desc: imports run one way }
            - { pkg: nightbook/internal/web$, desc: imports run one way }
            - { pkg: nightbook/internal/metrics, desc: imports run one way }
            - { pkg: nightbook/internal/daemon, desc: imports run one way }
            - { pkg: nightbook/internal/demo, desc: imports run one way }
            - { pkg: nightbook/internal/doctor, desc: imports run one way }
        daemon:
          files: ["**/internal/daemon/**", "!$test"]
          deny:
            - { pkg: nightbook/internal/demo, desc: imports run one way }
            - { pkg: nightbook/internal/doctor, desc: imports run one way }
        product:
          files: ["$all", "!**/internal/testkit/**", "!$test"]
          deny:
            - { pkg: nightbook/internal/testkit, desc: imports run one way }

  exclusions:
    presets: [std-error-handling]
    rules:
      # Tests make their own files, programs and requests.
      - path: _test\.go
        linters: [gosec, noctx, bodyclose, unparam]
