export const ENGLISH = {
  close: "Close",
  edit: "Edit",
  preview: "Preview",
  edited: "Edited",
  discard: "Press Esc again to close and discard your edits",
  countdown: (seconds: number): string => `Closes by itself in ${seconds} s`,
};

export const CHINESE: typeof ENGLISH = {
  close: "关闭",
  edit: "编辑",
  preview: "预览",
  edited: "已修改",
  discard: "再按一次 Esc 将关闭窗口并放弃修改",
  countdown: (seconds) => `${seconds} 秒后自动关闭`,
};
