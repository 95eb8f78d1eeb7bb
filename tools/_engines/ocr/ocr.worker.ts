// All the heavy work happens here, so the server keeps answering and a cancel can simply end the thread.
import { toToolError } from "#base/errors.ts";
import type { Request, Tasks, WorkerReply } from "./pool.ts";
import { layOut } from "./layout.ts";
import { readLine } from "./reading.ts";
import { loadModels, type Models } from "./tesseract.ts";

let models: Models;

const tasks: Tasks = {
  async load(files) {
    models = await loadModels(files);
  },
  layOut,
  read: (line, pixels, owners) => readLine(line, pixels, owners, models),
};

const port = self as unknown as Worker;

port.onmessage = async ({ data: { task, args } }: MessageEvent<Request>) => {
  try {
    port.postMessage({ value: await Reflect.apply(tasks[task], tasks, args) } satisfies WorkerReply);
  } catch (error) {
    const { code, message, next } = toToolError(error);
    port.postMessage({ failure: { code, message, next } } satisfies WorkerReply);
  }
};
