package bill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/refusal"
)

const rupees = "INR"

// Issuer is who a property's bills are from. All of it is optional until there is a GSTIN.
type Issuer struct {
	LegalName string `json:"legal_name,omitempty"`
	Address   string `json:"address,omitempty"`
	GSTIN     string `json:"gstin,omitempty"`
}

// StateCode returns the GST code of the state in which the property is registered, if it is.
func (i Issuer) StateCode() string { return i.GSTIN[:min(2, len(i.GSTIN))] }

func (i Issuer) check(currency string) error {
	if err := cmp.Or(master.CheckLine("legal_name", i.LegalName), checkAddress("address", i.Address), checkGSTIN("gstin", i.GSTIN)); err != nil {
		return err
	}
	switch {
	case i.GSTIN == "":
		return nil
	case currency != rupees:
		return refusal.BadField("gstin", "gstin.needs_rupees", "Currency", currency)
	case i.LegalName == "":
		return refusal.BadField("legal_name", "gstin.needs_field")
	case i.Address == "":
		return refusal.BadField("address", "gstin.needs_field")
	}
	return nil
}

// checkAddress allows several lines.
func checkAddress(field, address string) error {
	return master.CheckLine(field, strings.NewReplacer("\r", "", "\n", " ").Replace(address))
}

// GetIssuer returns what a property's host has entered, which may be nothing.
func GetIssuer(ctx context.Context, q master.Querier, property master.PropertyID) (Issuer, error) {
	var i Issuer
	err := q.QueryRow(ctx, `SELECT legal_name, address, gstin FROM bill_issuers WHERE property_id = $1`, property).Scan(&i.LegalName, &i.Address, &i.GSTIN)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return i, fmt.Errorf("read who issues the bills of property %s: %w", property, err)
	}
	return i, nil
}

// UpdateIssuer applies change to the locked property's issuer. Bills that have been issued keep theirs.
func UpdateIssuer(ctx context.Context, tx pgx.Tx, e *master.Editor, change func(*Issuer)) (Issuer, error) {
	p := e.Property()
	old, err := GetIssuer(ctx, tx, p.ID)
	if err != nil {
		return old, err
	}
	i := old
	change(&i)
	i = Issuer{strings.TrimSpace(i.LegalName), strings.TrimSpace(i.Address), tidyGSTIN(i.GSTIN)}
	if err := i.check(p.Currency); err != nil || i == old {
		return old, err
	}
	_, err = tx.Exec(ctx, `
		INSERT INTO bill_issuers (property_id, legal_name, address, gstin) VALUES ($1, $2, $3, $4)
		ON CONFLICT (property_id) DO UPDATE SET (legal_name, address, gstin) = ($2, $3, $4)`, p.ID, i.LegalName, i.Address, i.GSTIN)
	if err != nil {
		return old, fmt.Errorf("set who issues the bills of property %s: %w", p.ID, err)
	}
	return i, e.Record(ctx, master.HistoryLine{Action: master.ActionPropertyChanged})
}
