package notify

import (
	"testing"

	"nightbook/internal/testkit/pgtest"
)

func TestThePublicServerIsKnownToHaveALimit(t *testing.T) {
	tx, err := pgtest.New(t).Pool.Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = tx.Rollback(t.Context()) }()
	for label, want := range map[string]bool{"ntfy.sh": true, "Ntfy.sh:443": true, "ntfy.example.com": false} {
		if usage, err := lockUsage(t.Context(), tx, ntfyHost(label)); err != nil || usage.Limited != want {
			t.Errorf("%s: %+v, %v", label, usage, err)
		}
	}
}
