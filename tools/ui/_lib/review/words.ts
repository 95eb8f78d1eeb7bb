import { counted } from "#base/text/strings.ts";
import type { FileNote, Verdict } from "./model.ts";

export const ENGLISH = {
  title: "Review changes",
  noPrompt: "Changes outside a turn",
  steps: (count: number): string => counted(count, "step"),
  reject: { hunk: "Reject", file: "Reject file", step: "Reject step", turn: "Reject turn" },
  keep: { hunk: "Keep", file: "Keep file", step: "Keep step", turn: "Keep turn" },
  standing: { kept: "", partly: "Partly rejected", rejected: "Rejected" },
  undone: "Already undone",
  git: (notes: string[]): string => `Changed in git: ${notes.join(", ")}`,
  mayHoldOthers: "This step may include edits of your own from the same time.",
  unrecorded: (names: string): string =>
    `Also changed, but not recorded, so it cannot be taken back: ${names}`,
  status: { added: "New", deleted: "Deleted", modified: "", renamed: "Renamed" },
  lines: (first: number, last: number): string => first === last ? `Line ${first}` : `Lines ${first}–${last}`,
  notes: {
    binary: "Binary file",
    mode: "Permissions",
    folder: "Folder",
    link: "Symbolic link",
    empty: "No lines changed",
    notKept: "Too large to show, or its content was not kept",
    tooLong: "Too many changed lines to show",
  },
  moreFiles: (count: number): string => `Show ${counted(count, "more file")}`,
  comment: "Comment on this line",
  nothingRejected: "Nothing is rejected",
  rejectedCounts: (steps: number, files: number, hunks: number): string =>
    "To take back: " +
    listed(", ", [steps, counted(steps, "step")], [files, counted(files, "file")], [
      hunks,
      counted(hunks, "hunk"),
    ]),
  commentCount: (count: number): string => counted(count, "comment"),
  apply: "Apply",
  keepAll: "Keep all",
  close: "Close",
  abandon: "Discard",
  obstacle: "Nothing was changed, as this cannot be taken back:",
  discard: "Press Esc again to close and discard your choices",
  keys: "j k hunk  ·  n p file  ·  [ ] turn  ·  x f s t reject hunk, file, step, turn  ·  ↑ ↓ c comment",
  menu: {
    y: "keep",
    n: "reject",
    f: "reject the file",
    s: "the step",
    t: "the turn",
    k: "back",
    c: "comment",
    q: "finish",
  },
  commentPrompt: "Your comment. Start it with a line's number and a colon to choose the line.",
  save: "Save",
  cancel: "Cancel",
  back: "Go back",
};

export type Words = typeof ENGLISH;

export const CHINESE: Words = {
  title: "审阅改动",
  noPrompt: "对话之外的改动",
  steps: (count) => `${count} 步`,
  reject: { hunk: "拒绝", file: "拒绝此文件", step: "拒绝此步", turn: "拒绝本轮" },
  keep: { hunk: "保留", file: "保留此文件", step: "保留此步", turn: "保留本轮" },
  standing: { kept: "", partly: "部分拒绝", rejected: "已拒绝" },
  undone: "已撤销",
  git: (notes) => `Git 中的改动：${notes.join("，")}`,
  mayHoldOthers: "此步可能包含您在同一时间所做的修改。",
  unrecorded: (names) => `另有未记录的改动，无法撤销：${names}`,
  status: { added: "新增", deleted: "删除", modified: "", renamed: "重命名" },
  lines: (first, last) => first === last ? `第 ${first} 行` : `第 ${first}–${last} 行`,
  notes: {
    binary: "二进制文件",
    mode: "权限",
    folder: "文件夹",
    link: "符号链接",
    empty: "没有改动任何行",
    notKept: "文件太大，或未保留其内容，无法显示",
    tooLong: "改动的行太多，无法显示",
  },
  moreFiles: (count) => `再显示 ${count} 个文件`,
  comment: "评论此行",
  nothingRejected: "未拒绝任何改动",
  rejectedCounts: (steps, files, hunks) =>
    "将撤销：" + listed("、", [steps, `${steps} 步`], [files, `${files} 个文件`], [hunks, `${hunks} 处改动`]),
  commentCount: (count) => `${count} 条评论`,
  apply: "应用",
  keepAll: "全部保留",
  close: "关闭",
  abandon: "放弃",
  obstacle: "以下内容无法撤销，因此未做任何更改：",
  discard: "再按一次 Esc 将关闭窗口并放弃您的选择",
  keys: "j k 改动  ·  n p 文件  ·  [ ] 轮次  ·  x f s t 拒绝改动、文件、步骤、本轮  ·  ↑ ↓ c 评论",
  menu: { y: "保留", n: "拒绝", f: "拒绝此文件", s: "此步", t: "本轮", k: "上一处", c: "评论", q: "结束" },
  commentPrompt: "请输入评论。以行号加冒号开头可指定行。",
  save: "保存",
  cancel: "取消",
  back: "返回",
};

function listed(separator: string, ...counts: [count: number, text: string][]): string {
  return counts.filter(([count]) => count > 0).map(([, text]) => text).join(separator);
}

export function describeNote(note: FileNote, words: Words): string {
  const values = note.kind === "binary" ? note.sizes : note.kind === "mode" ? [note.before, note.after] : [];
  return [words.notes[note.kind], values.join(" → ")].filter(Boolean).join("  ·  ");
}

export function describeVerdict({ rejected, comments }: Verdict, words: Words): string {
  const steps = rejected.filter(({ path }) => !path).length;
  const files = rejected.filter(({ path, hunks }) => path && !hunks).length;
  const hunks = rejected.flatMap((part) => part.hunks ?? []).length;
  return [
    rejected.length > 0 ? words.rejectedCounts(steps, files, hunks) : words.nothingRejected,
    comments.length > 0 && words.commentCount(comments.length),
  ].filter(Boolean).join("  ·  ");
}
