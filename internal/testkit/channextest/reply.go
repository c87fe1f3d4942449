package channextest

import (
	"encoding/json"
	"math"
	"net/http"
	"time"
)

type object = map[string]any

// reply is a response. One without a body is sent as a proxy's HTML page.
type reply struct {
	status int
	body   object
	lost   bool
}

func (r reply) write(w http.ResponseWriter) {
	if r.body == nil {
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(r.status)
		_, _ = w.Write([]byte("<html><body>The server is in trouble.</body></html>"))
		return
	}
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(r.status)
	_ = json.NewEncoder(w).Encode(r.body) // Fails only if the client has gone.
}

func ok(body object) reply { return reply{status: http.StatusOK, body: body} }

func success() reply { return ok(object{"meta": object{"message": "Success"}}) }

func failure(status int, code, title string, details any) reply {
	problem := object{"code": code, "title": title}
	if details != nil {
		problem["details"] = details
	}
	return reply{status: status, body: object{"errors": problem}}
}

func badRequest(reason string) reply {
	return failure(http.StatusBadRequest, "bad_request", "Bad Request", []string{reason})
}

func notFound() reply {
	return failure(http.StatusNotFound, "resource_not_found", "Resource Not Found", nil)
}

func invalid(field, reason string) reply {
	return failure(http.StatusUnprocessableEntity, "validation_error", "Validation Error", object{field: []string{reason}})
}

func tooMany(wait time.Duration) reply {
	details := object{"retry_after": int(math.Ceil(wait.Seconds()))}
	return failure(http.StatusTooManyRequests, "http_too_many_requests", "Too Many Requests", details)
}

func resource(kind, id string, attributes object) object {
	attributes["id"] = id
	return object{"type": kind, "id": id, "attributes": attributes}
}

// related adds a relationship to a resource.
func related(res object, kind, id string) object {
	links, found := res["relationships"].(object)
	if !found {
		links = object{}
		res["relationships"] = links
	}
	links[kind] = object{"data": object{"type": kind, "id": id}}
	return res
}

// orNull turns a zero value into JSON's null.
func orNull[T comparable](v T) any {
	var zero T
	if v == zero {
		return nil
	}
	return v
}
