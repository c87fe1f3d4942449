package api_test

import (
	"errors"
	"testing"
	"time"

	"nightbook/internal/api/apitest"
	"nightbook/internal/auth"
)

func TestSessionsLapseUnlessUsed(t *testing.T) {
	d, ctx := apitest.Start(t), t.Context()
	p, err := d.App.AddPerson(ctx, auth.Admin, auth.Person{Name: "Asha", Email: " Asha@Example.com", Role: auth.Support})
	if err != nil {
		t.Fatal(err)
	}
	used, _ := d.App.StartSession(ctx, p.ID)
	idle, _ := d.App.StartSession(ctx, p.ID)
	if err := d.App.SetLanguage(ctx, p.Token(), "hi"); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		d.Wait(20 * 24 * time.Hour)
		if s, err := d.App.Session(ctx, used); err != nil || s.Person.Email != "asha@example.com" || s.Person.Language != "hi" {
			t.Fatalf("a session in use: %+v, %v", s, err)
		}
	}
	if _, err := d.App.Session(ctx, idle); !errors.Is(err, auth.ErrUnknown) {
		t.Errorf("an idle session: %v", err)
	}
}
