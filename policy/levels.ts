export const LEVELS = ["L1", "L2", "L3", "L4"] as const;
export type Level = typeof LEVELS[number];

export const LEVEL_INFO: Record<Level, { name: string; risk: string; description: string }> = {
  L1: { name: "Read", risk: "low", description: "Reads, searches and builds data. Changes nothing." },
  L2: { name: "Write", risk: "medium", description: "Changes files and folders. Can be undone." },
  L3: { name: "Run", risk: "high", description: "Runs local programs with the user's rights." },
  L4: { name: "Interact", risk: "high", description: "Drives a browser or the desktop, or asks a person." },
};

/** Whether every list names the tool, by group (`image`), name prefix (`img`) or full name. */
export function isSelected(name: string, group: string, lists: readonly (readonly string[])[]): boolean {
  return lists.every((list) => list.some((item) => selects(item, name, group)));
}

/** Whether one item of a `--tools` list names the tool. */
export function selects(item: string, name: string, group: string): boolean {
  const wanted = item.replaceAll("-", "_");
  return wanted === group || wanted === name || name.startsWith(`${wanted}_`);
}
