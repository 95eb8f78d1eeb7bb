// Small projects whose real test runner or compiler fails. Among 300 tests that pass, some of which log errors,
// the failures take turns: two numbers differ, a helper throws, two structures differ.
const PASSING = 300;

/** A number that only the failure's message holds, as no source line spells it. */
const tokenOf = (n) => String(70_000 + n);

/** `passing(n)` and each of `failing` give a test's source, whose last line is the one that can fail. */
function project({ file, command, start, passing, failing, end = "", files = {}, token = tokenOf }) {
  return (count) => {
    let source = `${start}\n`;
    const failures = [];
    const total = PASSING + count;
    for (let n = 0; n < total; n++) {
      const fails = failures.length < count && n >= Math.floor((failures.length + 0.5) * total / count);
      source += `${fails ? failing[failures.length % failing.length](n) : passing(n)}\n`;
      if (fails) failures.push({ message: token(n), line: source.split("\n").length - 1 });
    }
    return { command, file: file.split("/").at(-1), failures, files: { ...files, [file]: source + end } };
  };
}

const logs = (n, statement) => n % 40 === 7 ? statement : "";
const NOISE = "ERROR the connection was lost, retrying";

const JS_HELPERS = `const price = (n) => 70000 + n;
function reserve(n) { throw new RangeError("no stock for item " + price(n)); }`;

const nodeTest = (reporter) =>
  project({
    file: "cart.test.js",
    command: `node --test --test-reporter=${reporter} cart.test.js`,
    start: `const assert = require("node:assert/strict"), { test } = require("node:test");\n${JS_HELPERS}`,
    passing: (n) =>
      `test("prices item ${n}", () => { ${logs(n, `console.log("${NOISE}");`)} assert.ok(price(${n})); });`,
    failing: [
      (n) => `test("totals item ${n}", () => {\n  assert.equal(price(${n}), 5); });`,
      (n) => `test("reserves item ${n}", () => {\n  reserve(${n}); });`,
      (n) =>
        `test("lists item ${n}", () => {\n  assert.deepEqual({ id: 1, cost: price(${n}) }, { id: 1, cost: 5 }); });`,
    ],
  });

const PYTHON_HELPERS = `import sys, unittest
def price(n): return 70000 + n
def reserve(n):
    raise ValueError(f"no stock for item {price(n)}")`;

const pytest = (flag) =>
  project({
    file: "test_cart.py",
    command: `python3 -m pytest ${flag} -p no:cacheprovider`,
    start: PYTHON_HELPERS,
    passing: (n) => `def test_prices_item_${n}():\n    ${logs(n, `print("${NOISE}"); `)}assert price(${n})`,
    failing: [
      (n) => `def test_totals_item_${n}():\n    total = price(${n})\n    assert total == 5`,
      (n) => `def test_reserves_item_${n}():\n    reserve(${n})`,
      (n) => `def test_lists_item_${n}():\n    assert {"id": 1, "cost": price(${n})} == {"id": 1, "cost": 5}`,
    ],
  });

const goTest = (flags) =>
  project({
    file: "cart_test.go",
    command: `go test ${flags} ./...`,
    files: { "go.mod": "module shop\n\ngo 1.20\n" },
    start: `package shop\nimport ("fmt"; "testing")
func price(n int) int { return 70000 + n }
func reserve(n int) error { return fmt.Errorf("no stock for item %d", price(n)) }`,
    passing: (n) => `func TestPrices${n}(t *testing.T) { ${logs(n, `t.Log("${NOISE}")`)} }`,
    failing: [
      (n) => `func TestTotals${n}(t *testing.T) {\n t.Errorf("total = %d, want 5", price(${n})) }`,
      (n) => `func TestReserves${n}(t *testing.T) {\n t.Fatal(reserve(${n})) }`,
      (n) =>
        `func TestLists${n}(t *testing.T) { t.Run("one", func(t *testing.T) {\n t.Errorf("rows differ:\\n got: %v\\nwant: [5]", []int{price(${n})}) }) }`,
    ],
  });

const tsc = (flags) =>
  project({
    file: "cart.ts",
    command: `tsc --noEmit --strict --lib es5 ${flags} cart.ts`,
    start: "interface Row { id: number; cost: { net: number } }\ndeclare function add(row: Row): void;",
    passing: (n) => `const price${n}: number = ${n};`,
    failing: [
      (n) => `const total${n}: 5 = ${tokenOf(n)};`,
      (n) => `reserve${tokenOf(n)}();`,
      (n) => `const row${n} = { id: 1, cost: { gross${tokenOf(n)}: 1 } };\nadd(row${n});`,
    ],
  });

/** The digest's vocabulary was written with the output of these in view. */
export const TUNED_ON = {
  "node:test, TAP": nodeTest("tap"),
  "node:test, spec": nodeTest("spec"),
  "pytest -v": pytest("-v"),
  "pytest -q": pytest("-q"),
  "unittest -v": project({
    file: "test_cart.py",
    command: "python3 -m unittest -v",
    start: `${PYTHON_HELPERS}\nclass Cart(unittest.TestCase):`,
    passing: (n) =>
      `  def test_prices_item_${n}(self): ${logs(n, `print("${NOISE}"); `)}self.assertTrue(price(${n}))`,
    failing: [
      (n) => `  def test_totals_item_${n}(self):\n    self.assertEqual(price(${n}), 5)`,
      (n) => `  def test_reserves_item_${n}(self):\n    reserve(${n})`,
      (n) =>
        `  def test_lists_item_${n}(self):\n    self.assertEqual({"id": 1, "cost": price(${n})}, {"id": 1, "cost": 5})`,
    ],
  }),
  "go test -v": goTest("-v"),
  "go test": goTest(""),
  "tsc": tsc(""),
  "tsc --pretty": tsc("--pretty"),
  "gcc -Wall": project({
    file: "cart.c",
    command: "gcc -Wall -fsyntax-only cart.c",
    start: "struct row { int id; };",
    passing: (n) => `int price${n}(void) { ${n % 5 ? "" : "int unused;"} return ${n}; }`,
    failing: [
      (n) => `int total${n}(void) {\n  return cost${tokenOf(n)}; }`,
      (n) => `int reserve${n}(struct row row) {\n  return row.stock${tokenOf(n)}; }`,
      (n) => `void list${n}(void) {\n  list${tokenOf(n)}_t rows; }`,
    ],
  }),
};

const JUNIT_JARS = "/usr/share/java/junit-jupiter-api.jar:/usr/share/java/junit-jupiter-engine.jar:" +
  ["commons", "console", "engine", "launcher", "reporting"].map((name) =>
    `/usr/share/java/junit-platform-${name}.jar:`
  ).join("") +
  ["opentest4j", "opentest4j-reporting-events", "opentest4j-reporting-schema", "apiguardian-api", "picocli"]
    .map((name) => `/usr/share/java/${name}.jar:`).join("") +
  ".";

/** These were first run once the method was finished. */
export const HELD_OUT = {
  "Vitest": project({
    file: "cart.test.js",
    command: "vitest run --globals --reporter=verbose",
    start: JS_HELPERS,
    passing: (n) =>
      `test("prices item ${n}", () => { ${
        logs(n, `console.log("${NOISE}");`)
      } expect(price(${n})).toBeTruthy(); });`,
    failing: [
      (n) => `test("totals item ${n}", () => {\n  expect(price(${n})).toBe(5); });`,
      (n) => `test("reserves item ${n}", () => {\n  reserve(${n}); });`,
      (n) =>
        `test("lists item ${n}", () => {\n  expect({ id: 1, cost: price(${n}) }).toEqual({ id: 1, cost: 5 }); });`,
    ],
  }),
  "cargo test": project({
    file: "src/lib.rs",
    command: "cargo test --offline",
    files: { "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n' },
    start: `pub fn price(n: u32) -> u32 { 70000 + n }
pub fn reserve(n: u32) -> Result<(), String> { Err(format!("no stock for item {}", price(n))) }`,
    passing: (n) =>
      `#[test] fn prices_item_${n}() { ${logs(n, `println!("${NOISE}");`)} assert!(price(${n}) > 0); }`,
    failing: [
      (n) => `#[test] fn totals_item_${n}() {\n  assert_eq!(price(${n}), 5); }`,
      (n) => `#[test] fn reserves_item_${n}() {\n  reserve(${n}).unwrap(); }`,
      (n) => `#[test] fn lists_item_${n}() {\n  assert_eq!(vec![1, price(${n})], vec![1, 5]); }`,
    ],
  }),
  "JUnit 5": project({
    file: "CartTest.java",
    command: [
      "sh",
      "-c",
      `javac -cp ${JUNIT_JARS} CartTest.java && java -cp ${JUNIT_JARS} org.junit.platform.console.ConsoleLauncher -c CartTest`,
    ],
    start:
      `import static org.junit.jupiter.api.Assertions.*; import java.util.List; import org.junit.jupiter.api.Test;
class CartTest {
static int price(int n) { return 70000 + n; }
static void reserve(int n) { throw new IllegalStateException("no stock for item " + price(n)); }`,
    passing: (n) =>
      `@Test void pricesItem${n}() { ${
        logs(n, `System.out.println("${NOISE}");`)
      } assertTrue(price(${n}) > 0); }`,
    failing: [
      (n) => `@Test void totalsItem${n}() {\n  assertEquals(5, price(${n})); }`,
      (n) => `@Test void reservesItem${n}() {\n  reserve(${n}); }`,
      (n) => `@Test void listsItem${n}() {\n  assertEquals(List.of(1, 5), List.of(1, price(${n}))); }`,
    ],
    end: "}\n",
  }),
};

/** How many of a project's failures a reply shows with file, line and message, and how many it says it left out. */
export function judge(reply, { file, failures }) {
  const isShown = ({ message, line }) =>
    reply.includes(message) && new RegExp(`${RegExp.escape(file)}(:|\\(|", line )${line}\\b`).test(reply);
  return {
    bytes: new TextEncoder().encode(reply).length,
    shown: failures.filter(isShown).length,
    counted: Number(reply.match(/left out: (\d+) more failure/)?.[1] ?? 0),
  };
}
