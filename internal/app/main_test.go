package app_test

import (
	"testing"

	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type body = apitest.Body

var (
	day      = apitest.Day
	dates    = apitest.Dates
	reserved = apitest.Reserved
	closed   = apitest.Closed
)
