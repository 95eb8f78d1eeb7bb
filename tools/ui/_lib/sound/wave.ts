import { utf8 } from "#base/text/strings.ts";

export interface Tone {
  frequency: number;
  duration_ms: number;
  repeat: number;
  interval_ms: number;
}

const HEADER_BYTES = 44;
const LOUDNESS = 0.4 * 0x7fff;
/** A tone that starts or stops at full strength clicks. */
const FADE_MS = 3;

/** From the start of the first beep to the end of the last. */
export function totalMs({ duration_ms, repeat, interval_ms }: Tone): number {
  return repeat * duration_ms + (repeat - 1) * interval_ms;
}

/** All the beeps and the silences between them as one WAV file: 16-bit mono. */
export function toneAsWave(tone: Tone): Uint8Array {
  // A rate carries only frequencies below half of it.
  const rate = tone.frequency > 20_000 ? 96_000 : 48_000;
  const samplesIn = (ms: number): number => ms * rate / 1000;
  const file = new Uint8Array(HEADER_BYTES + 2 * samplesIn(totalMs(tone)));
  const fields = new DataView(file.buffer);
  file.set(utf8("RIFF....WAVEfmt "), 0);
  fields.setUint32(4, file.length - 8, true);
  fields.setUint32(16, 16, true); // The size of the format block.
  fields.setUint16(20, 1, true); // Uncompressed.
  fields.setUint16(22, 1, true); // Channels.
  fields.setUint32(24, rate, true);
  fields.setUint32(28, rate * 2, true); // Bytes a second.
  fields.setUint16(32, 2, true); // Bytes a sample.
  fields.setUint16(34, 16, true); // Bits a sample.
  file.set(utf8("data"), 36);
  fields.setUint32(40, file.length - HEADER_BYTES, true);

  const length = samplesIn(tone.duration_ms);
  const beep = Int16Array.from({ length }, (_, at) => {
    const fade = Math.min(1, Math.min(at, length - at) / samplesIn(FADE_MS));
    return Math.round(LOUDNESS * fade * Math.sin(2 * Math.PI * tone.frequency * at / rate));
  });
  const samples = new Int16Array(file.buffer, HEADER_BYTES);
  for (let turn = 0; turn < tone.repeat; turn++) {
    samples.set(beep, turn * (length + samplesIn(tone.interval_ms)));
  }
  return file;
}
