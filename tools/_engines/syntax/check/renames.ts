/** The words that are part of the syntax of any of our languages. */
export const KEYWORDS: ReadonlySet<string> = new Set(
  `abstract accessor actual add alias alignas alignof and annotation as ascending asm assert asserts async auto await base
  bool boolean break by byte case catch chan char checked class co_await co_return co_yield companion concept const
  const_cast consteval constexpr constinit constructor continue crate crossinline data debugger decimal declare decltype
  def default defer define defined del delegate delete descending do double dyn dynamic_cast elif else endif endregion enum
  equals event except exec expect explicit export exports extends extern external fallthrough false False file final
  finally fixed float fn for foreach friend from fun func function get global go goto group if ifdef ifndef impl implements
  implicit import in include infer infix init inline inner instanceof int interface internal into is join keyof lambda
  lateinit let lock long loop macro_rules map match mod module move mut mutable namespace native new nil noexcept noinline
  None nonlocal not null nullptr object of on open operator or orderby out override package params partial pass permits
  pragma print private protected pub public raise range readonly record ref region register reified reinterpret_cast remove
  required requires restrict return satisfies sbyte scoped sealed select self Self set short signed sizeof stackalloc
  static static_assert static_cast strictfp string struct super suspend switch synchronized tailrec template this
  thread_local throw throws trait transient true True try type typealias typedef typename typeof uint ulong unchecked undef
  union unique unsafe unsigned use ushort using val value var vararg virtual void volatile when where while with xor yield`
    .split(/\s+/),
);

const IS_WORD_BYTE = Uint8Array.from(
  { length: 256 },
  (_, byte) => Number(/\w/.test(String.fromCharCode(byte))),
);
const decoder = new TextDecoder();

/**
 * Whether an edit only puts names in the place of other names, which cannot break syntax. A rename across many
 * files is common, and parsing them all would take many times longer than the edit.
 */
export function onlyRenames(before: Uint8Array, after: Uint8Array): boolean {
  let [old, fresh] = [0, 0];
  while (old < before.length || fresh < after.length) {
    if (before[old] === after[fresh]) {
      old++;
      fresh++;
      continue;
    }
    if (!IS_WORD_BYTE[before[old]] && !IS_WORD_BYTE[after[fresh]]) return false;
    for (; IS_WORD_BYTE[before[old - 1]]; old--) fresh--;
    old = endOfName(before, old);
    fresh = endOfName(after, fresh);
    if (old < 0 || fresh < 0) return false;
  }
  return true;
}

/** -1 if no plain name starts here. */
function endOfName(bytes: Uint8Array, start: number): number {
  let end = start;
  while (IS_WORD_BYTE[bytes[end]]) end++;
  const name = decoder.decode(bytes.subarray(start, end));
  const [previous, next] = [bytes[start - 1] ?? 32, bytes[end] ?? 32].map((byte) =>
    String.fromCharCode(byte)
  );
  // Beside these a word may be an escape, a directive, a character, a tag, or a string's prefix.
  const isSpecial = /[\\#'<]/.test(previous) || (/["'#]/.test(next) && previous !== '"');
  return /^[A-Za-z]|^_\w/.test(name) && !isSpecial && !KEYWORDS.has(name) ? end : -1;
}
