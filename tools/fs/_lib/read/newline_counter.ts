// Counts LF bytes 16 at a time with WebAssembly's vector instructions. That keeps a seek by line number
// as fast as the file can be read; a JavaScript loop is several times slower.

const PAGE = 64 * 1024;
const PAGES = 4;

const [I32, FUNCTION, NO_RESULT] = [0x7f, 0x60, 0x40];
const [LOOP, END, BRANCH_IF, GET, SET, TEE, CONST] = [0x03, 0x0b, 0x0d, 0x20, 0x21, 0x22, 0x41];
const [POPCOUNT, ADD, SUBTRACT] = [0x69, 0x6a, 0x6b];
const [LOAD_VECTOR, SPLAT, EQUAL_BYTES, BITMASK] = [[0xfd, 0x00, 4, 0], [0xfd, 0x0f], [0xfd, 0x23], [
  0xfd,
  0x64,
]];
const [OFFSET, COUNT] = [0, 1];

/** count(offset): the LF bytes below an offset that is a positive multiple of 16. */
const BODY = [
  [1, 1, I32],
  [LOOP, NO_RESULT],
  [GET, OFFSET, CONST, 16, SUBTRACT, TEE, OFFSET, ...LOAD_VECTOR],
  [CONST, 0x0a, ...SPLAT, ...EQUAL_BYTES, ...BITMASK, POPCOUNT],
  [GET, COUNT, ADD, SET, COUNT],
  [GET, OFFSET, BRANCH_IF, 0, END],
  [GET, COUNT, END],
].flat();

const sized = (bytes: number[]): number[] => [bytes.length, ...bytes];
const named = (name: string): number[] => sized([...name].map((char) => char.charCodeAt(0)));

const SECTIONS = {
  header: [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
  types: [1, ...sized([1, FUNCTION, 1, I32, 1, I32])],
  functions: [3, ...sized([1, 0])],
  memory: [5, ...sized([1, 0, PAGES])],
  exports: [7, ...sized([2, ...named("count"), 0, 0, ...named("memory"), 2, 0])],
  code: [10, ...sized([1, ...sized(BODY)])],
};

const { count, memory } = new WebAssembly.Instance(
  new WebAssembly.Module(new Uint8Array(Object.values(SECTIONS).flat())),
)
  .exports as { count(offset: number): number; memory: WebAssembly.Memory };

/** Read into this, then count. It is small enough to stay in the processor's cache between the two. */
export const countingBuffer: Uint8Array = new Uint8Array(memory.buffer, 0, PAGES * PAGE);

/** The LF bytes among the buffer's first `length`. */
export function countNewlines(length: number): number {
  const padded = Math.ceil(length / 16) * 16;
  countingBuffer.fill(0, length, padded);
  return padded === 0 ? 0 : count(padded);
}
