import { all, any, childOf, fieldIs, hasChild, kinds } from "../rules.ts";
import { type Definitions, type Form, NAME, named, namedByKeyword, partOf } from "./model.ts";

const FUNCTIONS = "arrow_function function_expression generator_function";
const DECLARATIONS = "lexical_declaration variable_declaration";

const declarator = (declaration = {}) => ({
  kind: "variable_declarator",
  has: { field: "name", kind: "identifier", ...NAME },
  ...partOf(DECLARATIONS, declaration),
});
const defaultExport = namedByKeyword("export_statement", "default");
const isGivenAName = childOf("variable_declarator pair assignment_expression");

/** `describe("title", () => {})` and its like, as in Jest, Vitest, Mocha, Playwright and Deno. */
const TEST_FUNCTION =
  "^(Deno\\.test|[fx]?(describe|it)|test|suite|context)(\\.(describe|only|skip|todo|ignore|concurrent|serial|failing|each|for|skipIf|runIf))*([(`<]|$)";
const testCall = all(
  { kind: "call_expression" },
  hasChild({ field: "function", regex: TEST_FUNCTION }),
  hasChild({ field: "arguments", has: kinds(FUNCTIONS) }),
  { has: { field: "arguments", has: { ...kinds("string template_string"), nthChild: 1, ...NAME } } },
  childOf("expression_statement"),
);

const SHARED: Form[] = [
  ["class", all(named("class_declaration class"), { not: isGivenAName })],
  ["class", all(declarator(), fieldIs("value", "class"))],
  ["class", all(defaultExport, fieldIs("value", "class"))],
  ["function", named("function_declaration generator_function_declaration")],
  ["function", all(named("function_expression generator_function"), { not: isGivenAName })],
  ["function", all(declarator(), fieldIs("value", FUNCTIONS))],
  ["function", all(defaultExport, fieldIs("value", FUNCTIONS))],
  [
    "function",
    all(
      named("assignment_expression", "left"),
      fieldIs("left", "identifier member_expression"),
      fieldIs("right", FUNCTIONS),
      childOf("expression_statement"),
    ),
  ],
  ["method", named("method_definition")],
  ["method", all(named("pair", "key"), fieldIs("value", FUNCTIONS))],
  ["variable", all(defaultExport, fieldIs("value", "object call_expression"))],
  ["object", all(named("pair", "key"), hasChild({ field: "value", kind: "object" }))],
  ["test", testCall],
];

export const JAVASCRIPT: Definitions = {
  forms: [
    ...SHARED,
    ["class", all(named("class"), childOf("assignment_expression"))],
    ["method", all(named("field_definition", "property"), fieldIs("value", FUNCTIONS))],
    ["field", named("field_definition", "property")],
    ["variable", declarator(childOf("program export_statement"))],
  ],
  wrappers: "export_statement",
  decorators: "decorator",
  comments: "comment",
};

const isMemberOfType = any(
  childOf("interface_body class_body"),
  childOf("object_type", childOf("type_alias_declaration")),
);
const isOutermost = any(
  childOf("program export_statement ambient_declaration"),
  childOf("statement_block", childOf("internal_module module ambient_declaration")),
);

export const TYPESCRIPT: Definitions = {
  forms: [
    ...SHARED,
    ["class", named("abstract_class_declaration")],
    ["interface", named("interface_declaration")],
    ["enum", named("enum_declaration")],
    [
      "constant",
      any(named("enum_assignment"), all(kinds("property_identifier string"), childOf("enum_body"))),
    ],
    ["type", named("type_alias_declaration")],
    ["namespace", named("internal_module module")],
    ["function", named("function_signature")],
    ["method", all(named("method_signature abstract_method_signature"), isMemberOfType)],
    ["method", all(named("public_field_definition"), fieldIs("value", FUNCTIONS))],
    ["field", all(named("public_field_definition property_signature"), isMemberOfType)],
    ["variable", declarator(isOutermost)],
  ],
  signatures: "function_signature method_signature",
  wrappers: "export_statement ambient_declaration",
  decorators: "decorator",
  comments: "comment",
};
