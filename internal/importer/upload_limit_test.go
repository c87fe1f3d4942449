package importer_test

import (
	"errors"
	"strings"
	"testing"

	"nightbook/internal/account"
	"nightbook/internal/importer"
	"nightbook/internal/testkit/apitest"
)

func TestOnlyAnUploadIsHeldToItsLimits(t *testing.T) {
	d := apitest.Start(t)
	files := []importer.File{{Name: "rooms.csv", Data: []byte("Property,Room\n" + strings.Repeat("Deodar House,Loft"+strings.Repeat(",", 100_000)+"\n", 41))}}
	_, err := d.App.AddUpload(t.Context(), account.Admin, files, importer.Options{})
	if refused, ok := errors.AsType[*importer.Unreadable](err); !ok || refused.Reason.Message.Key != "sheet.upload_too_large" {
		t.Errorf("the upload gave %v", err)
	}
	if _, err := d.App.PlanImport(t.Context(), account.Admin, files, importer.Options{}, true); err != nil {
		t.Error(err)
	}
}
