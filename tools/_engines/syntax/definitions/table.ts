import type { Grammar } from "../languages.ts";
import { all, any, childOf, fieldIs, hasChild, kinds } from "../rules.ts";
import type { Rule } from "../scan.ts";
import { C, CPP } from "./c.ts";
import { JAVASCRIPT, TYPESCRIPT } from "./javascript.ts";
import { type Definitions, NAME, named, namedByKeyword, partOf } from "./model.ts";

const assignment = (place: Rule): Rule => ({
  kind: "assignment",
  has: { field: "left", kind: "identifier", ...NAME },
  ...childOf("expression_statement", place),
});

const PYTHON: Definitions = {
  forms: [
    ["class", named("class_definition")],
    ["function", named("function_definition")],
    ["field", assignment(childOf("block", childOf("class_definition")))],
    ["variable", assignment(childOf("module"))],
    ["type", named("type_alias_statement", "left")],
  ],
  decorators: "decorator",
  comments: "comment",
};

const JAVA: Definitions = {
  forms: [
    ["class", named("class_declaration record_declaration")],
    ["interface", named("interface_declaration annotation_type_declaration")],
    ["enum", named("enum_declaration")],
    ["method", named("method_declaration annotation_type_element_declaration")],
    ["constructor", named("constructor_declaration compact_constructor_declaration")],
    ["field", all(named("variable_declarator"), partOf("field_declaration constant_declaration"))],
    // It names the methods in its body.
    ["object", all(named("enum_constant"), fieldIs("body", "class_body"))],
    ["constant", named("enum_constant")],
  ],
  decorators: "annotation marker_annotation",
  comments: "line_comment block_comment",
};

/** Kotlin's grammar has no fields for names. */
const withChild = (list: string, kind: string): Rule => ({ ...kinds(list), has: { kind, ...NAME } });
const kotlinClass = withChild("class_declaration", "type_identifier");
const kotlinProperty = (places: string): Rule => ({
  kind: "property_declaration",
  has: withChild("variable_declaration", "simple_identifier"),
  ...childOf(places),
});

const KOTLIN: Definitions = {
  forms: [
    ["interface", all(kotlinClass, { has: { regex: "^interface$" } })],
    ["enum", all(kotlinClass, hasChild({ kind: "enum_class_body" }))],
    ["class", kotlinClass],
    ["object", withChild("object_declaration companion_object", "type_identifier")],
    ["function", withChild("function_declaration", "simple_identifier")],
    ["constructor", namedByKeyword("secondary_constructor", "constructor")],
    ["type", withChild("type_alias", "type_identifier")],
    ["field", kotlinProperty("class_body enum_class_body")],
    ["variable", kotlinProperty("source_file")],
    ["constant", withChild("enum_entry", "simple_identifier")],
  ],
  trailers: "getter setter",
  decorators: "annotation",
  comments: "line_comment multiline_comment",
};

const outsideGoFunctions = { not: { inside: { kind: "block", stopBy: "end" } } };

const GO: Definitions = {
  forms: [
    ["function", named("function_declaration")],
    [
      "method",
      all(named("method_declaration"), {
        has: { field: "receiver", has: { kind: "type_identifier", pattern: "$OWNER", stopBy: "end" } },
      }),
    ],
    ["method", named("method_elem")],
    ["struct", all(named("type_spec"), fieldIs("type", "struct_type"))],
    ["interface", all(named("type_spec"), fieldIs("type", "interface_type"))],
    ["type", named("type_spec type_alias")],
    ["field", all(kinds("field_identifier"), partOf("field_declaration"), outsideGoFunctions)],
    [
      "variable",
      all(kinds("identifier"), partOf("const_spec var_spec"), outsideGoFunctions, {
        not: { regex: "^_$" },
      }),
    ],
  ],
  groups: { ...kinds("type_declaration const_declaration var_declaration"), regex: "^\\w+\\s*\\(" },
  wrappers: "type_declaration const_declaration var_declaration",
  comments: "comment",
};

const RUST: Definitions = {
  forms: [
    ["function", named("function_item function_signature_item")],
    ["struct", named("struct_item union_item")],
    ["enum", named("enum_item")],
    ["trait", named("trait_item")],
    ["impl", named("impl_item", "type")],
    ["type", named("type_item associated_type")],
    ["namespace", named("mod_item")],
    ["macro", named("macro_definition")],
    ["field", named("field_declaration enum_variant")],
    ["variable", named("const_item static_item")],
  ],
  decorators: "attribute_item",
  comments: "line_comment block_comment",
};

const CSHARP: Definitions = {
  forms: [
    ["namespace", named("namespace_declaration file_scoped_namespace_declaration")],
    ["class", named("class_declaration record_declaration")],
    ["struct", named("struct_declaration")],
    ["interface", named("interface_declaration")],
    ["enum", named("enum_declaration")],
    ["constant", named("enum_member_declaration")],
    ["type", named("delegate_declaration")],
    ["method", named("method_declaration")],
    ["function", named("local_function_statement")],
    ["constructor", named("constructor_declaration")],
    ["method", named("destructor_declaration"), "~"],
    ["method", { kind: "operator_declaration", has: { field: "operator", pattern: "$$NAME" } }, "operator"],
    ["method", named("conversion_operator_declaration", "type"), "operator "],
    [
      "property",
      any(named("property_declaration event_declaration"), namedByKeyword("indexer_declaration", "this")),
    ],
    [
      "field",
      all(
        named("variable_declarator"),
        { inside: { kind: "variable_declaration", ...partOf("field_declaration event_field_declaration") } },
      ),
    ],
  ],
  decorators: "attribute_list",
  comments: "comment",
};

/** A heading in a quotation or a list starts no section of the document. */
const MARKDOWN: Definitions = {
  forms: [[
    "heading",
    all(kinds("atx_heading setext_heading"), {
      not: { inside: { ...kinds("block_quote list_item"), stopBy: "end" } },
    }),
  ]],
};

export const DEFINITIONS: Record<Grammar, Definitions> = {
  typescript: TYPESCRIPT,
  tsx: TYPESCRIPT,
  javascript: JAVASCRIPT,
  python: PYTHON,
  java: JAVA,
  kotlin: KOTLIN,
  go: GO,
  rust: RUST,
  c: C,
  cpp: CPP,
  csharp: CSHARP,
  markdown: MARKDOWN,
};
