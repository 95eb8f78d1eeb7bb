// What the reading process is asked and what it answers. Both are plain data.

export type DocumentKind = "pdf" | "docx" | "xlsx" | "ipynb";

export interface ExtractRequest {
  path: string;
  /** The path as messages name it. */
  shown: string;
  pages?: string;
  sheet?: string;
  /** A long PDF is read in instalments: this many of the wanted pages have been read before. */
  skip: number;
  /** Its reading may stop once the new text is longer than this. Null: read all of it. */
  enough: number | null;
}

/** A page, a sheet or a cell with its heading, or a whole Word document. */
export interface DocumentPart {
  text: string;
  /** Of a page or a cell. */
  number?: number;
}

export interface Extract {
  kind: DocumentKind;
  parts: DocumentPart[];
  /** Of a PDF's pages or a notebook's cells. */
  pageCount?: number;
  sheets?: string[];
  /** The reading stopped before the last of the wanted pages. */
  hasMore?: boolean;
  /** What the text leaves out. */
  warnings: string[];
}

/** What is wrong with a file. The message continues "FILE is damaged: ". */
export class Damage extends Error {}

export const PART_GAP = "\n\n";

export const MAX_FILE_BYTES = 256 * 1024 * 1024;
export const MAX_UNPACKED_BYTES = 512 * 1024 * 1024;
export const MAX_MEMORY_BYTES = 1536 * 1024 * 1024;
export const MAX_SECONDS = 120;
