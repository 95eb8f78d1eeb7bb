// The files as they will be after a rename, and where each place in them will lie.
import type { Location } from "vscode-languageserver-protocol";
import {
  frameworkOf,
  languageIdOf,
  type LanguageServer,
  pathAfter,
  type ProjectEdit,
  type SourcePlace,
  SourceText,
  splicesOf,
  type Spot,
  uriOf,
} from "../../_engines/lsp/mod.ts";
import { type Splice, splicedText } from "../../_engines/text/mod.ts";
import type { Context } from "../../tool.ts";

interface PreviewedFile {
  before: SourceText;
  after: SourceText;
  splices: Splice[];
}

export class RenamePreview {
  private constructor(readonly edit: ProjectEdit, readonly files: Map<string, PreviewedFile>) {}

  static async of(edit: ProjectEdit, server: LanguageServer, ctx: Context): Promise<RenamePreview> {
    const files = new Map<string, PreviewedFile>();
    for (const [path, edits] of edit.texts) {
      const before = server.sourceOf(path) ?? await SourceText.read(path, ctx);
      const splices = splicesOf(before, edits, ctx);
      files.set(path, { before, splices, after: new SourceText(path, splicedText(before.text, splices)) });
    }
    return new RenamePreview(edit, files);
  }

  /** The places that it replaces. */
  get locations(): Location[] {
    return [...this.edit.texts].flatMap(([path, edits]) =>
      edits.map(({ range }) => ({ uri: uriOf(path), range }))
    );
  }

  spotAfter({ source, offset }: Spot): Spot {
    const { after = source, splices = [] } = this.files.get(source.path) ?? {};
    const earlier = splices.filter(({ end }) => end <= offset);
    return {
      source: after,
      offset: earlier.reduce((at, { start, end, text }) => at + text.length - (end - start), offset),
    };
  }

  /** The places as they will lie, those that look like a missed use first. */
  placesAfter(spots: Spot[], name: string, { project }: LanguageServer): SourcePlace[] {
    return spots.map((spot) => {
      const { source, offset } = this.spotAfter(spot);
      const isSource = !!(languageIdOf(source.path, project.language) ?? frameworkOf(source.path));
      const place = { ...source.placeOf(offset), path: pathAfter(source.path, this.edit.moves) };
      return { place, rank: rankOf(spot, name, isSource) };
    }).sort((a, b) => a.rank - b.rank).map(({ place }) => place);
  }
}

/** Lower for what is more likely a missed use: outside comments and prose, and in quotes, after a dot or called. */
function rankOf({ source: { text }, offset }: Spot, name: string, isSource: boolean): number {
  const looksLikeUse = /["'`.#]/.test(text[offset - 1] ?? "") || text[offset + name.length] === "(";
  const before = text.slice(Math.max(0, offset - 200), offset).split("\n").at(-1)!;
  const isComment = /^\s*\*|(^|\s)(\/[/*]|# )/.test(before);
  return (isSource && !isComment ? 0 : 2) + (looksLikeUse ? 0 : 1);
}
