package scenarios

import (
	"encoding/json"
	"slices"

	"github.com/invopop/jsonschema"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// Schema returns the JSON Schema of the scenarios of some protocols, for editors.
// It knows the keys and their meanings; ranges and contradictions are left to
// [Load]. No key is required and any may be null, since a file may extend another.
func Schema(protocols []*Protocol) ([]byte, error) {
	names := namesOf(protocols, func(p *Protocol) string { return p.Name })
	root := &jsonschema.Schema{
		Version: jsonschema.Version, Title: "hearsay scenario", Type: "object",
		Properties: jsonschema.NewProperties(), Definitions: jsonschema.Definitions{},
		PatternProperties: map[string]*jsonschema.Schema{"^x-": jsonschema.TrueSchema}, AdditionalProperties: jsonschema.FalseSchema,
	}
	for _, k := range formatOf(&Protocol{}).keys {
		root.Properties.Set(k.Name, &jsonschema.Schema{Description: k.Meaning})
	}
	root.Properties.Value("protocol").Enum = enumOf(names)
	for _, p := range protocols {
		format := formatOf(p)
		format.child("protocol").Choices = []string{p.Name}
		definition := format.mapSchema()
		definition.PatternProperties = root.PatternProperties
		root.Definitions[p.Name] = definition
		root.AnyOf = append(root.AnyOf, &jsonschema.Schema{Ref: "#/$defs/" + p.Name})
	}
	text, err := json.MarshalIndent(root, "", "  ")
	return append(text, '\n'), err
}

func enumOf(names []string) []any {
	values := make([]any, len(names))
	for i, name := range names {
		values[i] = name
	}
	return values
}

// schema allows each of the forms that k takes.
func (k *key) schema() *jsonschema.Schema {
	s := &jsonschema.Schema{Description: k.Meaning}
	if k.Unit != "" {
		s.AnyOf = k.valueSchemas()
		s.Default = jsonValue(k.Default)
	}
	switch {
	case k.variants != nil:
		for _, v := range k.variants {
			variant := v.mapSchema()
			variant.Required = []string{v.Name}
			s.AnyOf = append(s.AnyOf, variant)
		}
	case k.keys != nil:
		s.AnyOf = append(s.AnyOf, k.mapSchema())
	case k.each != nil:
		s.AnyOf = append(s.AnyOf, &jsonschema.Schema{Type: "object", AdditionalProperties: k.each.schema()})
	case k.item != nil:
		s.AnyOf = append(s.AnyOf, &jsonschema.Schema{Type: "array", Items: k.item.schema()})
	}
	if s.AnyOf != nil {
		s.AnyOf = append(s.AnyOf, &jsonschema.Schema{Type: "null"})
	}
	return s
}

func (k *key) mapSchema() *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "object", Properties: jsonschema.NewProperties(), AdditionalProperties: jsonschema.FalseSchema}
	for _, c := range k.keys {
		s.Properties.Set(c.Name, c.schema())
	}
	return s
}

func (k *key) valueSchemas() []*jsonschema.Schema {
	switch {
	case k.Choices != nil:
		return []*jsonschema.Schema{{Enum: enumOf(k.Choices)}}
	case k.Unit == param.UnitSwitch:
		return []*jsonschema.Schema{{Type: "boolean"}}
	case k.Unit == param.UnitChoice:
		return []*jsonschema.Schema{{Type: "string"}}
	}
	words := k.words
	if k.Max.Int == param.Unlimited {
		words = append(slices.Clone(words), k.Max.String())
	}
	forms := []*jsonschema.Schema{{Type: "string", Pattern: `^[-+]?\.?\d`}, {Const: json.Number("0")}}
	if k.Unit == param.UnitCount || k.Unit == param.UnitNumber || k.Unit == param.UnitBytes {
		forms[1] = &jsonschema.Schema{Type: "number"}
	}
	if len(words) > 0 {
		forms = append(forms, &jsonschema.Schema{Enum: enumOf(words)})
	}
	return forms
}

func jsonValue(v param.Value) any {
	switch {
	case v.Unit == "":
		return nil
	case isBare(v):
		return json.RawMessage(v.String())
	}
	return v.String()
}
