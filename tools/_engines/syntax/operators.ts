// The expressions that can fall apart when they are put beside an operator: `1 + 2` does in `1 + 2 * 2`.
import type { Grammar } from "./languages.ts";

/** An object falls apart at the start of a statement or an arrow's body, and a number before a dot. */
const JAVASCRIPT =
  "binary_expression unary_expression update_expression ternary_expression assignment_expression " +
  "augmented_assignment_expression sequence_expression arrow_function await_expression yield_expression " +
  "new_expression function_expression object number";
const TYPES =
  "as_expression satisfies_expression union_type intersection_type function_type conditional_type";
const C =
  "binary_expression unary_expression update_expression conditional_expression assignment_expression " +
  "comma_expression cast_expression pointer_expression sizeof_expression";

/** Their kinds in each grammar, separated by spaces. */
export const LOOSE_KINDS: Record<Grammar, string> = {
  typescript: `${JAVASCRIPT} ${TYPES} type_assertion`,
  tsx: `${JAVASCRIPT} ${TYPES}`,
  javascript: JAVASCRIPT,
  python:
    "binary_operator unary_operator boolean_operator not_operator comparison_operator conditional_expression " +
    "lambda named_expression await yield expression_list integer",
  java: "binary_expression unary_expression update_expression ternary_expression assignment_expression " +
    "cast_expression instanceof_expression lambda_expression",
  kotlin: "additive_expression multiplicative_expression comparison_expression equality_expression " +
    "conjunction_expression disjunction_expression elvis_expression range_expression infix_expression " +
    "check_expression as_expression prefix_expression if_expression",
  go: "binary_expression unary_expression",
  rust: "binary_expression unary_expression reference_expression type_cast_expression range_expression " +
    "assignment_expression compound_assignment_expr closure_expression",
  c: C,
  cpp: `${C} new_expression co_await_expression`,
  csharp:
    "binary_expression prefix_unary_expression conditional_expression assignment_expression cast_expression " +
    "as_expression is_expression is_pattern_expression await_expression lambda_expression switch_expression " +
    "range_expression with_expression",
  markdown: "",
};
