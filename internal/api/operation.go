package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/master/refusal"
)

// operation describes a route.
type operation struct {
	id       string
	route    string // The method, a space and the path.
	summary  string
	detail   string
	creates  bool // It answers 201.
	forStaff bool // Staff are refused every other route, whatever it would check itself.
}

type output[T any] struct{ Body T }

// handle registers a route that answers with JSON.
func handle[In, Out any](s *server, op operation, f func(context.Context, account.Token, *In) (Out, error)) {
	huma.Register(s.api, op.describe(), func(ctx context.Context, in *In) (*output[Out], error) {
		out, err := f(ctx, caller(ctx), in)
		if err != nil {
			return nil, s.problemFor(ctx, err)
		}
		if err := s.addMoney(ctx, caller(ctx), &out); err != nil {
			return nil, s.problemFor(ctx, err)
		}
		return &output[Out]{out}, nil
	})
}

// action registers a route that takes the id in its path and nothing else.
func action[Key, Item, JSON any](s *server, op operation, f func(context.Context, account.Token, master.ID[Key]) (Item, error), convert func(Item) JSON) {
	handle(s, op, func(ctx context.Context, who account.Token, in *PathID[Key]) (JSON, error) {
		item, err := f(ctx, who, in.id())
		if err != nil {
			var none JSON
			return none, err
		}
		return convert(item), nil
	})
}

func (op operation) describe() huma.Operation {
	method, path, _ := strings.Cut(op.route, " ")
	described := huma.Operation{
		OperationID: op.id, Method: method, Path: path, Summary: op.summary, Description: op.detail,
		Tags: []string{strings.Split(path, "/")[2]}, DefaultStatus: http.StatusOK, MaxBodyBytes: maxBody + 1,
	}
	described.Metadata = map[string]any{forStaffKey: op.forStaff}
	if op.creates {
		described.DefaultStatus = http.StatusCreated
	}
	if strings.HasPrefix(path, app.GuestPath) {
		described.Security = []map[string][]string{{}} // The link is the credential.
	} else if method == http.MethodPost {
		described.Parameters = []*huma.Param{{
			Name: idempotencyHeader, In: "header", Schema: &huma.Schema{Type: huma.TypeString},
			Description: "A repeat with the same key gets the first answer, for 48 hours.",
		}}
	}
	return described
}

const forStaffKey = "forStaff"

// refuseStaff keeps staff to the routes that are marked as theirs.
func (s *server) refuseStaff(ctx huma.Context, next func(huma.Context)) {
	if theirs, _ := ctx.Operation().Metadata[forStaffKey].(bool); theirs || caller(ctx.Context()).Role != account.Staff {
		next(ctx)
		return
	}
	_, w := humago.Unwrap(ctx)
	s.problemFor(ctx.Context(), refusal.New(refusal.Forbidden, "access.wrong_role", "Role", account.Staff)).write(w)
}
