package api

import (
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"nightbook/channels"
	"nightbook/channels/partner"
	"nightbook/internal/notify"
)

var receivers = map[channels.Kind]string{partner.Kind: "partners", partner.Subscription: "subscribed booking apps"}

// describeWebhooks adds to the OpenAPI document all that we post, from the types that are posted.
func (s *server) describeWebhooks() {
	hooks := map[string]*huma.PathItem{}
	for _, t := range partner.WebhookTypes() {
		to := strings.Join(each(t.To, func(k channels.Kind) string { return receivers[k] }), " and ")
		op := s.webhook(t.Name, t.Summary, "Sent to "+to+".", &huma.Schema{Type: huma.TypeString, Enum: []any{t.Name}}, t.Data)
		if t.Answer != nil {
			op.Responses["200"] = &huma.Response{Description: "What the partner holds.", Content: asJSON(s.schemaOf(t.Answer))}
		}
		hooks[t.Name] = &huma.PathItem{Post: op}
	}
	hooks["alert"] = &huma.PathItem{Post: s.webhook("alert", "A message for a person", "Sent to alert destinations of the kind webhook.",
		&huma.Schema{Type: huma.TypeString, Pattern: notify.WebhookTypes}, notify.WebhookData())}
	s.api.OpenAPI().Webhooks = hooks
}

func (s *server) webhook(name, summary, detail string, kind *huma.Schema, data any) *huma.Operation {
	header := func(name, about string) *huma.Param {
		return &huma.Param{Name: name, In: "header", Required: true, Description: about, Schema: &huma.Schema{Type: huma.TypeString}}
	}
	return &huma.Operation{
		OperationID: "webhook-" + strings.NewReplacer(".", "-", "_", "-").Replace(name), Summary: summary, Description: detail, Tags: []string{"webhooks"},
		Security: []map[string][]string{{}}, // The signature is the credential.
		Parameters: []*huma.Param{
			header("webhook-id", "A repeat has the same."),
			header("webhook-timestamp", "Of this attempt, in Unix seconds."),
			header("webhook-signature", "As Standard Webhooks has it."),
		},
		RequestBody: &huma.RequestBody{Required: true, Content: asJSON(&huma.Schema{
			Type: huma.TypeObject, Required: []string{"type", "timestamp", "data"}, AdditionalProperties: false,
			Properties: map[string]*huma.Schema{"type": kind, "timestamp": {Type: huma.TypeString, Format: "date-time"}, "data": s.schemaOf(data)},
		})},
		Responses: map[string]*huma.Response{
			"2XX": {Description: "Received. Anything else is tried again."},
			"410": {Description: "Stop sending."},
		},
	}
}

func (s *server) schemaOf(value any) *huma.Schema {
	return s.api.OpenAPI().Components.Schemas.Schema(reflect.TypeOf(value), true, "")
}

func asJSON(schema *huma.Schema) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{"application/json": {Schema: schema}}
}
