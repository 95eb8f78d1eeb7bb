import { all, any, childOf, hasChild, kinds } from "../rules.ts";
import type { Rule } from "../scan.ts";
import { type Definitions, type Form, named, partOf, WHOLE } from "./model.ts";

const DECLARATORS =
  "function_declarator pointer_declarator array_declarator parenthesized_declarator attributed_declarator init_declarator";
const NAMES = "identifier field_identifier";

/** The forms that C and C++ share. A name may lie any number of declarators deep. */
function formsOf(names: string, declarators: string): Form[] {
  const declaredBy = (whole: Rule, nameKinds = names): Rule =>
    all(
      kinds(nameKinds),
      { inside: { ...whole, ...WHOLE, stopBy: { not: kinds(declarators) } } },
      { not: any(...["type", "value", "size"].map((field) => ({ inside: { field, regex: "" } }))) },
    );
  const outsideFunctions = {
    kind: "declaration",
    not: { inside: { kind: "compound_statement", stopBy: "end" } },
  };
  const isCalled = childOf("function_declarator");
  const withBody = (list: string): Rule =>
    all(
      named(list),
      hasChild({ field: "body", regex: "" }),
      any(partOf("type_definition"), { not: childOf("type_definition") }),
    );
  return [
    ["function", all(childOf(declarators), declaredBy(kinds("function_definition")))],
    ["function", all(isCalled, declaredBy(any(outsideFunctions, kinds("field_declaration"))))],
    ["struct", withBody("struct_specifier union_specifier")],
    ["enum", withBody("enum_specifier")],
    ["constant", named("enumerator")],
    ["type", declaredBy(kinds("type_definition"), "type_identifier primitive_type")],
    ["field", declaredBy(kinds("field_declaration"), "field_identifier")],
    ["variable", declaredBy(outsideFunctions)],
    ["macro", named("preproc_function_def")],
    // One without a value is a switch or an include guard.
    ["macro", all(named("preproc_def"), hasChild({ kind: "preproc_arg" }))],
  ];
}

export const C: Definitions = { forms: formsOf(NAMES, DECLARATORS), comments: "comment" };

export const CPP: Definitions = {
  forms: [
    ...formsOf(
      `${NAMES} qualified_identifier destructor_name operator_name template_function`,
      `${DECLARATORS} reference_declarator`,
    ),
    ["function", all(kinds("operator_cast"), partOf("function_definition declaration"))],
    [
      "function",
      all(named("function_definition", "declarator"), {
        has: { field: "declarator", kind: "qualified_identifier" },
      }),
    ],
    ["class", all(named("class_specifier"), hasChild({ kind: "field_declaration_list" }))],
    ["namespace", named("namespace_definition")],
    ["type", named("alias_declaration concept_definition")],
  ],
  wrappers: "template_declaration linkage_specification friend_declaration",
  comments: "comment",
};
