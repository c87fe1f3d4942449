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

    # Imports run one way:
    # cmd > internal/{api,web} > internal/app > channels, reconcile/rescue > reconcile, ical, master.
    depguard:
      rules:
        night:
          files: ["**/master/night/*.go", "!$test"]
          deny:
            - { pkg: nightbook/, desc: night imports nothing of ours }
        master:
          files: ["**/master/*.go", "!$test"]
          list-mode: lax
          allow: [nightbook/master/, nightbook/configs/messages, nightbook/internal/infra/prune]
          deny:
            - { pkg: nightbook/, desc: master never calls upward }
        pure:
          files: ["**/ical/*.go", "**/reconcile/*.go", "!$test"]
          list-mode: lax
          allow: [nightbook/internal/infra/charset]
          deny:
            - { pkg: nightbook/channels, desc: imports run one way }
            - { pkg: nightbook/reconcile/rescue, desc: imports run one way }
            - { pkg: nightbook/internal/, desc: imports run one way }
            - { pkg: github.com/jackc/, desc: ical and reconcile use no database }
            - { pkg: database/sql, desc: ical and reconcile use no database }
            - { pkg: net/http, desc: ical and reconcile use no network }
        below-app:
          files: ["**/channels/**", "**/reconcile/rescue/**", "!$test"]
          deny:
            - { pkg: nightbook/internal/app, desc: imports run one way }
            - { pkg: nightbook/internal/api, desc: imports run one way }
            - { pkg: nightbook/internal/web, desc: imports run one way }
        channels:
          files: ["**/channels/*.go", "!$test"]
          deny:
            - { pkg: nightbook/channels/, desc: "adapters import channels, and cmd registers them" }
        app:
          files: ["**/internal/app/**", "!$test"]
          deny:
            - { pkg: nightbook/internal/api, desc: "the API is a face on app, not the reverse" }
            - { pkg: nightbook/internal/web, desc: "the pages are a face on app, not the reverse" }

  exclusions:
    presets: [std-error-handling]
    rules:
      # Tests make their own files, programs and requests.
      - path: _test\.go
        linters: [gosec, noctx, bodyclose, unparam]
