import { sleep } from "#base/async/waiting.ts";
import { type Handle, kernel32, lastError } from "#base/system/win32.ts";

const BASIC_PROCESS_ID_LIST = 3;
const EXTENDED_LIMIT_INFORMATION = 9;
const LIMIT_DIE_ON_UNHANDLED_EXCEPTION = 0x400;
const LIMIT_KILL_ON_JOB_CLOSE = 0x2000;
const PROCESS_TERMINATE_QUERY_AND_WAIT = 0x10_1001;
const WAIT_TIMEOUT = 0x102;
const MAX_LISTED = 4096;
const WAIT_AFTER_KILL_MS = 2000;

/** A job object: a program and all that it starts. None can leave, and Windows ends them when we die. */
export class Job {
  #handle: Handle | undefined;

  /** Takes a process that has not begun to run, and so has no children yet. */
  constructor(process: Handle) {
    const { AssignProcessToJobObject, CloseHandle, CreateJobObjectW, SetInformationJobObject } = kernel32();
    const job = CreateJobObjectW(null, null);
    const limits = new Uint32Array(36);
    // Without the second, a crash would wait for a click in a dialog.
    limits[4] = LIMIT_KILL_ON_JOB_CLOSE | LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    if (
      !SetInformationJobObject(job, EXTENDED_LIMIT_INFORMATION, limits, limits.byteLength) ||
      !AssignProcessToJobObject(job, process)
    ) {
      const error = lastError("AssignProcessToJobObject");
      CloseHandle(job);
      throw error;
    }
    this.#handle = job;
  }

  /** Whether any of its programs still runs. */
  get isBusy(): boolean {
    return withProcesses(this.#ids(), (all) => all.some((each) => isRunning(each) && !isConsoleHost(each)));
  }

  /** Ends all of it, and waits until its files are free. Resolves to whether anything was running. */
  async end(): Promise<boolean> {
    const [job, wasBusy] = [this.#handle, this.isBusy];
    if (job === undefined) return false;
    const members = openProcesses(this.#ids());
    this.#handle = undefined;
    kernel32().TerminateJobObject(job, 1);
    kernel32().CloseHandle(job);
    await closeOnceGone(members);
    return wasBusy;
  }

  #ids(): number[] {
    if (this.#handle === undefined) return [];
    // Two counts of 32 bits, then the ids.
    const list = new BigUint64Array(1 + MAX_LISTED);
    kernel32().QueryInformationJobObject(this.#handle, BASIC_PROCESS_ID_LIST, list, list.byteLength, null);
    return [...list.subarray(1, 1 + Number(list[0] >> 32n))].map(Number);
  }
}

/** Ends a process that is in no job of ours. Resolves to whether it was running. */
export async function endProcess(pid: number): Promise<boolean> {
  const found = openProcesses([pid]);
  const wasRunning = found.some((each) => isRunning(each) && kernel32().TerminateProcess(each, 1));
  await closeOnceGone(found);
  return wasRunning;
}

function openProcesses(ids: number[]): Handle[] {
  return ids.map((id) => kernel32().OpenProcess(PROCESS_TERMINATE_QUERY_AND_WAIT, 0, id)).filter(Boolean);
}

function withProcesses<Result>(ids: number[], use: (processes: Handle[]) => Result): Result {
  const processes = openProcesses(ids);
  const result = use(processes);
  for (const each of processes) kernel32().CloseHandle(each);
  return result;
}

async function closeOnceGone(processes: Handle[]): Promise<void> {
  const deadline = performance.now() + WAIT_AFTER_KILL_MS;
  while (processes.some(isRunning) && performance.now() < deadline) await sleep(5);
  for (const each of processes) kernel32().CloseHandle(each);
}

function isRunning(process: Handle): boolean {
  return kernel32().WaitForSingleObject(process, 0) === WAIT_TIMEOUT;
}

/** Windows adds one of these to each console, and it outlives the program by a moment. */
function isConsoleHost(process: Handle): boolean {
  const [path, length] = [new Uint16Array(260), Uint32Array.of(260)];
  return kernel32().QueryFullProcessImageNameW(process, 0, path, length) !== 0 &&
    /\\conhost\.exe$/i.test(String.fromCharCode(...path.subarray(0, length[0])));
}
