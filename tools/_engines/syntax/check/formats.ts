export type DataFormat = "json" | "yaml" | "toml" | "xml";

const ENDINGS: [DataFormat, RegExp][] = [
  ["json", /\.(jsonc?|ipynb)$/i],
  ["yaml", /\.ya?ml$/i],
  ["toml", /\.toml$/i],
  ["xml", /\.(xml|xsd|xslt?|svg|xaml|resx|(cs|vb|fs|vcx)proj)$/i],
];

/** The format of a file that is checked by a library of its own, and not by ast-grep. */
export function dataFormatOf(path: string): DataFormat | undefined {
  return ENDINGS.find(([, ending]) => ending.test(path))?.[0];
}
