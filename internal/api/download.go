package api

import (
	"bytes"
	"context"
	"io"

	"github.com/danielgtaylor/huma/v2"

	"nightbook/internal/account"
)

const csvType = "text/csv"

type fileOutput struct {
	ContentType string `header:"Content-Type"`
	Disposition string `header:"Content-Disposition"`
	Body        []byte
}

// download registers a route that answers with a file of text. Write returns the file's name.
func download[In any](s *server, op operation, mediaType string, write func(context.Context, account.Token, *In, io.Writer) (string, error)) {
	described := op.describe()
	described.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: map[string]*huma.MediaType{mediaType: {}}}}
	huma.Register(s.api, described, func(ctx context.Context, in *In) (*fileOutput, error) {
		var file bytes.Buffer
		name, err := write(ctx, caller(ctx), in, &file)
		if err != nil {
			return nil, s.problemFor(ctx, err)
		}
		return &fileOutput{mediaType + "; charset=utf-8", `attachment; filename="` + name + `"`, file.Bytes()}, nil
	})
}
