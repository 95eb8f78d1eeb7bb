// A source file in each language, with its symbols as "first line-last line kind name".

export const SAMPLES = {
  "a.ts": [
    `/** A cart. */
@sealed
export class Cart<T> extends Base {
  items: T[] = [];
  onClick = () => 1;
  constructor() { super(); }
  @cached
  // why
  get total(): { net: number } {
    const round = (x: number) => x;
    return { net: round(1) };
  }
}
export interface Shape { area(): number; name: string }
export function parse(a: string): void;
export function parse(a: unknown) {}
namespace Util { export const one = 1, two = 2; }
export const api = { load() {}, save: async () => {} };
declare enum Colour { Red }
type Id = string;
export default function () {}
`,
    `2-13 class Cart, 4-4 field Cart.items, 5-5 method Cart.onClick, 6-6 constructor Cart.constructor,
    7-12 method Cart.total, 10-10 function Cart.total.round, 14-14 interface Shape, 14-14 method Shape.area,
    14-14 field Shape.name, 15-15 function parse, 16-16 function parse, 17-17 namespace Util, 17-17 variable Util.one,
    17-17 variable Util.two, 18-18 variable api, 18-18 method api.load, 18-18 method api.save, 19-19 enum Colour,
    19-19 constant Colour.Red,
    20-20 type Id, 21-21 function default`,
  ],
  "a.tsx": ["export const App = (p: Props) => <div>{p.a}</div>;\n", "1-1 function App"],
  "a.jsx": [
    `function Old() { return <b/>; }
Old.prototype.run = function () {};
module.exports.make = () => new Old();
class A { static #n = 0; *walk() {} }
`,
    "1-1 function Old, 2-2 method Old.run, 3-3 function make, 4-4 class A, 4-4 field A.#n, 4-4 method A.walk",
  ],
  "a.py": [
    `LIMIT = 3
@dataclass
class 订单:
    size: int = 0
    class Inner:
        @property
        async def value(self):
            def helper(): pass
`,
    `1-1 variable LIMIT, 2-8 class 订单, 4-4 field 订单.size, 5-8 class 订单.Inner, 6-8 method 订单.Inner.value,
    8-8 function 订单.Inner.value.helper`,
  ],
  "A.java": [
    `class A {
  int a, b;
  A() {}
  static class B {
    @Override
    public String toString() { return ""; }
  }
  record P(int x) {}
}
`,
    `1-9 class A, 2-2 field A.a, 2-2 field A.b, 3-3 constructor A.A, 4-7 class A.B, 5-6 method A.B.toString,
    8-8 class A.P`,
  ],
  "a.kt": [
    `class A(val x: Int) {
  val size = 1
  constructor() : this(1)
  companion object {
    @JvmStatic
    fun make() = A()
  }
}
interface Shape
fun String.shout() = uppercase()
actual open class B
// Not for users.
internal constructor(val y: Int) {
  fun run() {}
}
`,
    `1-8 class A, 2-2 field A.size, 3-3 constructor A.constructor, 5-6 method A.make, 9-9 interface Shape,
    10-10 function shout, 11-15 class B, 14-14 method B.run`,
  ],
  "a.go": [
    `package a

type Box[T any] struct {
	item T
}
func (b *Box[T]) Get() T { return b.item }
const (
	One = 1
)
func main() { var local = 1 }
`,
    "3-5 struct Box, 4-4 field Box.item, 6-6 method Box.Get, 8-8 variable One, 10-10 function main",
  ],
  "a.rs": [
    `#[derive(Debug)]
pub struct Stack<T> { items: Vec<T> }
impl<T> Drop for Stack<T> {
    fn drop(&mut self) {}
}
mod tests { fn works() {} }
macro_rules! twice { () => {} }
`,
    `1-2 struct Stack, 2-2 field Stack.items, 3-5 impl Stack, 4-4 method Stack.drop, 6-6 namespace tests,
    6-6 function tests.works, 7-7 macro twice`,
  ],
  "a.c": [
    `#define MAX 3
typedef struct node { struct node *next; } node;
static int count = MAX;
char **names(void);
char **names(void) { int local; return 0; }
int split(void) {
#if A
  if (a) {
#else
  if (b) {
#endif
  }
}
int last(void) {}
`,
    `1-1 macro MAX, 2-2 struct node, 2-2 field node.next, 3-3 variable count, 4-4 function names,
    5-5 function names, 6-13 function split, 14-14 function last`,
  ],
  "a.h": [
    `namespace db {
class DB_EXPORT Table : public Base {
 public:
  Table() : n_(0) {}
  ~Table();
  bool operator==(const Table& other) const;
  operator bool() const LOCKS(mu) { return true; }
};
template <typename T>
const T& Box<T>::get() { return t; }
}
`,
    `1-11 namespace db, 2-8 class db.Table, 4-4 constructor db.Table.Table, 5-5 method db.Table.~Table,
    6-6 method db.Table.operator==, 7-7 method db.Table.operator bool, 9-10 method db.Box.get`,
  ],
  "a.cs": [
    `namespace Shop.Core {
  class Cart {
    int count;
    [Obsolete]
    public int Size { get; }
    public static Cart operator +(Cart a, Cart b) => a;
    class Line { void Add() {} }
  }
}
`,
    `1-9 namespace Shop.Core, 2-8 class Shop.Core.Cart, 3-3 field Shop.Core.Cart.count,
    4-5 property Shop.Core.Cart.Size, 6-6 method Shop.Core.Cart.operator+, 7-7 class Shop.Core.Cart.Line,
    7-7 method Shop.Core.Cart.Line.Add`,
  ],
};

/** The ways in which people save a text. */
export const SAVED_FORMS = {
  plain: (text) => text,
  "BOM and CRLF": (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
  "UTF-16": (text) =>
    new Uint8Array(Uint16Array.from(`\ufeff${text}`.split(""), (unit) => unit.charCodeAt(0)).buffer),
};
