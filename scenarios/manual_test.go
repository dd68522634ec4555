package scenarios

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

var update = flag.Bool("update", false, "rewrite the tables of the manual")

const keysHeader = "| Key | Takes | Default | Meaning |\n|---|---|---|---|\n"

func TestTheManualsTablesAreTheDeclarations(t *testing.T) {
	const path = "../docs/scenarios.md"
	format := formatOf(&Protocol{})
	group := format.child("nodes").each
	tables := map[string]string{
		"top":     keysHeader + keyRows("", format.keys),
		"network": keysHeader + keyRows("", format.child("network").keys),
		"group":   keysHeader + keyRows("", group.keys),
		"shapes":  keysHeader + variantRows(group.child("shape").keys),
		"link":    keysHeader + keyRows("", format.child("links").item.keys),
		"source":  keysHeader + keyRows("", format.child("workload").each.keys),
		"events":  keysHeader + variantRows(format.child("events").item.variants),
		"limits":  limitsTable(),
	}
	old, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	text := string(old)
	for name, table := range tables {
		place := regexp.MustCompile(`(?s)<!-- ` + name + ` -->\n.*?<!-- end -->`)
		if !place.MatchString(text) {
			t.Errorf("the manual has no place for the table %s", name)
		}
		text = place.ReplaceAllLiteralString(text, "<!-- "+name+" -->\n"+table+"<!-- end -->")
	}
	if *update {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if text != string(old) {
		t.Error("docs/scenarios.md is out of date; run go test ./scenarios -run Manual -update")
	}
}

func keyRows(indent string, keys []*key) string {
	var rows strings.Builder
	for _, k := range keys {
		initial := ""
		if k.required {
			initial = "required"
		} else if k.Default.Unit != "" {
			initial = "`" + k.Default.String() + "`"
		}
		fmt.Fprintf(&rows, "| %s`%s` | %s | %s | %s |\n", indent, k.Name, takes(k), initial, k.Meaning)
	}
	return rows.String()
}

// variantRows lists each variant, and below it the keys that only it has.
func variantRows(variants []*key) string {
	var rows strings.Builder
	for _, v := range variants {
		own := slices.DeleteFunc(slices.Clone(v.keys), func(k *key) bool { return k.Name == "at" || k.Name == "for" || k.Name == v.Name })
		fmt.Fprintf(&rows, "| **`%s`** | | | %s |\n%s", v.Name, v.Meaning, keyRows("↳ ", own))
	}
	return rows.String()
}

func takes(k *key) string {
	var forms []string
	switch {
	case k.Choices != nil || k.Unit == param.UnitSwitch:
		forms = append(forms, k.Allowed())
	case k.Unit == param.UnitChoice:
		forms = append(forms, "text")
	case k.Unit != "":
		forms = append(forms, strings.Replace(k.Allowed(), "..", " to ", 1))
	}
	if k.ranges {
		forms = append(forms, "range")
	}
	forms = append(forms, k.words...)
	switch {
	case k.item != nil:
		forms = append(forms, "list")
	case k.each != nil || k.keys != nil:
		forms = append(forms, "map")
	}
	return strings.Join(forms, " or ")
}

func limitsTable() string {
	rows := "| What | At most |\n|---|---|\n"
	for _, limit := range [][2]any{
		{"A scenario file", param.Bytes(MaxFileSize)},
		{"A Leios file", param.Bytes(MaxLeiosSize)},
		{"Any other data file", param.Bytes(MaxDataSize)},
		{"Levels of nesting", MaxDepth},
		{"Values that one file's aliases expand to", MaxAliased},
		{"Files extended in a chain", MaxExtends},
		{"Nodes", MaxNodes},
		{"Connections", MaxLinks},
		{"Items expected from all sources", MaxItems},
		{"Restarts expected from one churn event", MaxRestarts},
		{"Groups, sources, regions, steps of a rate, events or expectations", MaxEntries},
		{"Places in an RTT matrix or a Shadow graph", MaxPlaces},
		{"Any time", param.Duration(MaxDuration)},
	} {
		rows += fmt.Sprintf("| %s | %v |\n", limit[0], limit[1])
	}
	return rows
}
