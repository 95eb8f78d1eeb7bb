// What the reading process is asked and what it answers. Both are plain data.

export type DocumentKind = "pdf" | "docx" | "xlsx" | "ipynb";

export interface ExtractRequest {
  path: string;
  /** The path as messages name it. */
  shown: string;
  pages?: string;
  sheet?: string;
  /** Reading may stop once the text is longer than this. Null: read all of it. */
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
  /** What the text leaves out. */
  warnings: string[];
}

export const PART_GAP = "\n\n";

export const MAX_FILE_BYTES = 256 * 1024 * 1024;
export const MAX_UNPACKED_BYTES = 512 * 1024 * 1024;
export const MAX_MEMORY_BYTES = 1536 * 1024 * 1024;
export const MAX_SECONDS = 120;
