import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Capture } from "../../../tools/proc/_lib/output/capture.ts";
import { Log, LOG_BYTES } from "../../../tools/proc/_lib/output/log.ts";
import { byteLength, countChars, replySize, utf8 } from "#base/text/strings.ts";

function inChunks(text, size) {
  const bytes = utf8(text);
  return Array.from(
    { length: Math.ceil(bytes.length / size) },
    (_, at) => bytes.slice(at * size, (at + 1) * size),
  );
}

Deno.test("a cut keeps whole characters of both ends, counts the rest and stays within its limits", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "中", "😀", "\n", '"'), maxLength: 1500, size: "max" });
  const limit = fc.integer({ min: 1, max: 900 });
  const format = fc.constantFrom("text", "json");
  fc.assert(
    fc.property(text, limit, limit, limit, limit, format, (whole, chunk, kept, bytes, chars, form) => {
      const capture = new Capture(kept);
      const decoder = new TextDecoder();
      for (const piece of inChunks(whole, chunk)) capture.add(decoder.decode(piece, { stream: true }));
      const cut = capture.finish().cut(bytes, form, chars);
      assert.ok(
        replySize(cut.text, form) <= bytes && countChars(cut.text) <= chars && cut.text.isWellFormed(),
      );
      const [head, tail = ""] = cut.text.split(/\[\.{3} \d+ bytes dropped \.{3}\]\n/);
      const start = whole.startsWith(head) ? head : head.slice(0, -1);
      assert.ok(whole.startsWith(start) && whole.endsWith(tail));
      // The line break before the marker may be the text's own.
      assert.ok([0, 1].includes(byteLength(start + tail) + cut.dropped - byteLength(whole)));
    }),
    { seed: 2, numRuns: 300, endOnFailure: true },
  );
});

Deno.test("a log is the same however its output was chunked", () => {
  const raw =
    "\x1b[1;32m就绪😀\x1b[0m\r\n\x1b]8;;http://x\x1b\\link\x1b]8;;\x07 10%\r\x1b[K20%\x1b[1G30%\r\r\nend\r";
  for (let size = 1; size < 12; size++) {
    const log = new Log();
    for (const piece of inChunks(raw, size)) log.add("stdout", piece);
    log.close();
    assert.equal(log.text(0), "就绪😀\nlink 10%\r20%\r30%\nend\n");
  }
});

Deno.test("a capture keeps the last state of each line, however it was chunked", () => {
  const text = "\r1%\r2%\rwarning\n3%\r  \r4%\r  \r\n  \nplain\nat 10%\b\b\b20%\n5%\r6%";
  for (let size = 1; size < 12; size++) {
    const capture = new Capture(100);
    for (let at = 0; at < text.length; at += size) capture.add(text.slice(at, at + size));
    assert.deepEqual([capture.finish().head, capture.redraws], ["warning\n4%\n  \nplain\nat 20%\n6%", 5]);
  }
});

Deno.test("a full log keeps exactly its latest bytes at their first offsets", () => {
  const log = new Log();
  const line = (number) => `${String(number).padStart(999)}\n`;
  for (let number = 0; number < 20_000; number++) log.add("stdout", utf8(line(number)));
  assert.deepEqual([log.start, log.end], [20_000_000 - LOG_BYTES, 20_000_000]);
  assert.equal(log.text(16_000_000, 16_001_000), line(16_000));
  assert.equal(log.text(0).length, LOG_BYTES);
});
