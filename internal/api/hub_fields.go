package api

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"nightbook/channels"
)

// addHubFields adds to the schemas the fields that each hub names for itself: its
// credential and KIND_property in requests, and its details under KIND in a connection.
func (s *server) addHubFields() {
	registry := s.api.OpenAPI().Components.Schemas
	schemaOf := func(v any) *huma.Schema { return registry.Schema(reflect.TypeOf(v), false, "") }
	create, update, connection := schemaOf(newConnection{}), schemaOf(Settings{}), schemaOf(connectionJSON{})
	text := func(doc string) *huma.Schema { return &huma.Schema{Type: huma.TypeString, Description: doc} }
	for _, hub := range s.app.Hubs() {
		kind := string(hub.Kind())
		credential := text("A hub's credential. It is checked, and never shown again.")
		create.Properties["kind"].Enum = append(create.Properties["kind"].Enum, kind)
		create.Properties[hub.CredentialField()] = credential
		create.Properties[channels.PropertyField(hub.Kind())] = text(hub.Name() + "'s id for the property, if the credential reaches several.")
		update.Properties[hub.CredentialField()] = credential
		connection.Properties[kind] = registry.Schema(reflect.TypeFor[hubJSON](), true, "")
	}
	for _, changed := range []*huma.Schema{create.Properties["kind"], create, update, connection} {
		changed.PrecomputeMessages()
	}
}

// withHubFields is a request's body, which may also have fields from [server.addHubFields].
type withHubFields[Body any] struct {
	body  Body
	texts map[string]string // Every field that is a string.
}

// Schema implements [huma.SchemaProvider].
func (withHubFields[Body]) Schema(r huma.Registry) *huma.Schema {
	return r.Schema(reflect.TypeFor[Body](), true, "")
}

// UnmarshalJSON implements [json.Unmarshaler]. Names match in any case, as those of the body do.
func (w *withHubFields[Body]) UnmarshalJSON(data []byte) error {
	var fields map[string]any
	if err := json.Unmarshal(data, &fields); err != nil {
		return err
	}
	w.texts = map[string]string{}
	for name, value := range fields {
		if text, ok := value.(string); ok {
			w.texts[strings.ToLower(name)] = text
		}
	}
	return json.Unmarshal(data, &w.body)
}

// credentials returns the hubs' credentials that the request gives, by field.
func (w *withHubFields[Body]) credentials(hubs []channels.Hub) map[string]string {
	given := map[string]string{}
	for _, hub := range hubs {
		if text, ok := w.texts[hub.CredentialField()]; ok {
			given[hub.CredentialField()] = text
		}
	}
	return given
}

// MarshalJSON implements [json.Marshaler]. It puts a hub's details under its kind.
func (c connectionJSON) MarshalJSON() ([]byte, error) {
	type fixedFields connectionJSON
	object, err := json.Marshal(fixedFields(c))
	if err != nil || c.hub == nil {
		return object, err
	}
	details, err := json.Marshal(c.hub)
	return fmt.Appendf(object[:len(object)-1], `,%q:%s}`, c.Kind, details), err
}
