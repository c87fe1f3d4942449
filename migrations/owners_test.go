package migrations_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/infra/postgres"
	"nightbook/internal/testkit/pgtest"
)

// owners gives each table to the one package that may write it. Any package may read it.
// The trigger follow_version, which moves cursors when a property changes, is part of channels.
var owners = map[string]string{
	"master":                "accounts properties rooms nights past_prices stays payments guards reserves allotments festivals cases case_events case_guests deadlines history alerts stay_changes stay_updates stay_updates_stamped",
	"reconcile/rescue":      "case_log case_news off_duty offers walks ledger settlement_lines settlement_payments guest_links stay_facts rescue_plans support_phone",
	"channels":              "connections host_budgets pushers streams cursors redos handover_acks",
	"channels/feed":         "feeds polls fetches fetch_intervals",
	"channels/manual":       "manuals tasks",
	"channels/partner":      "partners partner_bookings partner_nights capacity_owners",
	"channels/channex":      "channex_connections channex_bookings channex_closures",
	"internal/account":      "people sessions tokens links link_mail throttles cleaner_links",
	"internal/frontdesk":    "cleanings",
	"internal/app":          "idempotency_keys",
	"internal/bill":         "bills bill_issuers",
	"internal/importer":     "imported_rows uploads listing_rooms",
	"internal/exposure":     "exposures sold_rooms sale_cursors",
	"internal/notify":       "destinations deliveries incidents incident_problems booking_cursors ntfy_servers",
	"internal/installation": "installation",
	"internal/infra/jobs":   "jobs",
}

// anyTable is the code that writes to a table which is named only when it runs.
var anyTable = []string{
	"master/insert.go",         // For a table that newTable has named.
	"internal/infra/prune/",    // By a prune.Rule, which counts as a write where it is made.
	"internal/infra/backup/",   // A restore fills every table.
	"internal/infra/postgres/", // Migrations, and whole databases.
	"internal/testkit/",        // Never linked into the binary.
}

func TestMain(m *testing.M) { pgtest.Main(m) }

func ownersOf(table string) (found []string) {
	for owner, tables := range owners {
		if slices.Contains(strings.Fields(tables), table) {
			found = append(found, owner)
		}
	}
	return found
}

func TestEveryTableHasOneOwner(t *testing.T) {
	rows, _ := pgtest.New(t).Pool.Query(t.Context(), `SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema() AND tablename <> $1`,
		postgres.VersionTable)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		t.Fatal(err)
	}
	for _, table := range tables {
		if found := ownersOf(table); len(found) != 1 {
			t.Errorf("%s needs one owner, and has %q", table, found)
		}
	}
	for owner, owned := range owners {
		for table := range strings.FieldsSeq(owned) {
			if !slices.Contains(tables, table) {
				t.Errorf("%s owns %s, which is no table", owner, table)
			}
		}
	}
}

func TestOnlyItsOwnerWritesATable(t *testing.T) {
	repository := os.DirFS("..")
	err := fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		exempt := slices.ContainsFunc(anyTable, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		if exempt || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		source, err := fs.ReadFile(repository, name)
		if err != nil {
			return err
		}
		for _, table := range writes(t, string(source)) {
			if table == "" {
				t.Errorf("%s writes a table without naming it in the statement", name)
			} else if found := ownersOf(table); !slices.Contains(found, path.Dir(name)) {
				t.Errorf("%s writes %s, which belongs to %q; add a function there, and call it", name, table, found)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestEachWayOfWritingIsSeen(t *testing.T) {
	for expression, want := range map[string][]string{
		"`WITH gone AS (DELETE FROM a RETURNING id) UPDATE\n\tb x SET id = 1`":           {"a", "b"},
		`"INSERT INTO a (id) VALUES (1) ON CONFLICT DO UPDATE SET id = 2"`:               {"a"},
		`"TRUNCATE TABLE a; MERGE INTO b USING c"`:                                       {"a", "b"},
		`"SELECT FROM a FOR UPDATE OF a; SELECT FROM b FOR NO KEY UPDATE " + skipLocked`: nil,
		`"DELETE FROM " + name`:                                {""},
		`fmt.Sprintf("UPDATE %s SET id = 1", name)`:            {""},
		`tx.CopyFrom(ctx, pgx.Identifier{"a"}, columns, rows)`: {"a"},
		`newTable("a", "id")`:                                  {"a"},
		`[]prune.Rule{{Table: "a"}, {Table: name}}`:            {"a", ""},
	} {
		if got := writes(t, "package p; var _ = "+expression); !slices.Equal(got, want) {
			t.Errorf("%s writes %q, want %q", expression, got, want)
		}
	}
}

// statement matches a write. Its first group is set if the UPDATE is only a lock or an upsert's.
var statement = regexp.MustCompile(`\b(?:(FOR|KEY|DO)\s+)?(?:INSERT\s+INTO|MERGE\s+INTO|DELETE\s+FROM|UPDATE|TRUNCATE(?:\s+TABLE)?)\s+(\w*)`)

// writes returns the tables that some Go source writes, with "" for one whose name is computed.
func writes(t *testing.T, source string) (tables []string) {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.BasicLit:
			for _, match := range statement.FindAllStringSubmatch(text(node), -1) {
				if match[1] == "" {
					tables = append(tables, match[2])
				}
			}
		case *ast.KeyValueExpr:
			if lastName(node.Key) == "Table" {
				tables = append(tables, text(node.Value))
			}
		case *ast.CallExpr:
			switch lastName(node.Fun) {
			case "newTable":
				tables = append(tables, text(node.Args[0]))
			case "CopyFrom":
				tables = append(tables, text(node.Args[1]))
			}
		}
	}
	return tables
}

// text returns the value of a string literal, alone or as a [pgx.Identifier], and "" for anything else.
func text(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.BasicLit:
		value, _ := strconv.Unquote(e.Value)
		return value
	case *ast.CompositeLit:
		return text(e.Elts[0])
	}
	return ""
}

func lastName(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}
