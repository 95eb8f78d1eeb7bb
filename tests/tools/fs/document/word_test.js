import assert from "node:assert/strict";
import { test } from "../../../support/sandbox.js";
import { wordFile } from "./office_files.js";

const run = (text, properties = "") => `<w:r><w:rPr>${properties}</w:rPr><w:t>${text}</w:t></w:r>`;
const holding = (xml) => `<w:r>${xml}</w:r>`;
const paragraph = (content, properties = "") => `<w:p><w:pPr>${properties}</w:pPr>${content}</w:p>`;
const set = (name, value) => `<w:${name} w:val="${value}"/>`;
const edge = (type, data = "") => holding(`<w:fldChar w:fldCharType="${type}">${data}</w:fldChar>`);
const code = (text) => holding(`<w:instrText>${text}</w:instrText>`);
const field = (instruction, shown) => edge("begin") + instruction + edge("separate") + shown + edge("end");

async function paragraphsOf(box, body, parts) {
  box.write({ "a.docx": wordFile(body, parts) });
  const { content, error } = await box.json(["fs-read-document", "a.docx"]);
  assert.equal(error, undefined);
  return content.split("\n\n");
}

test("a paragraph reads as Word shows it, and what Markdown cannot show is marked", async (box) => {
  const math = (text) => `<m:r><m:t>${text}</m:t></m:r>`;
  const box1 = `<w:txbxContent>${paragraph(run("Boxed"))}</w:txbxContent>`;
  const cases = [
    [run("10") + run("6", set("vertAlign", "superscript")), "10<sup>6</sup>"],
    [run("H") + run("2", set("vertAlign", "subscript")) + run("O"), "H<sub>2</sub>O"],
    [run("3", "<w:strike/>") + run("0 ", "<w:dstrike/>") + run("60", set("strike", "false")), "~~30~~ 60"],
    [run("by style", set("rStyle", "Gone")), "~~by style~~"],
    [run("a ") + run("secret", "<w:vanish/>"), "a [hidden: secret]"],
    [
      `<w:del>${holding("<w:delText>30</w:delText>")}</w:del><w:ins>${run("60")}</w:ins>`,
      "[deleted: 30][inserted: 60]",
    ],
    [
      holding("<w:t>a</w:t><w:cr/><w:t>b</w:t><w:ptab/><w:t>c</w:t><w:noBreakHyphen/><w:t>d</w:t>"),
      "a\nb\tc-d",
    ],
    [
      run("5 ") + holding('<w:sym w:font="Symbol" w:char="F06D"/>') +
      run("W", '<w:rFonts w:ascii="Symbol"/>'),
      "5 μΩ",
    ],
    [`${run("Version ")}<w:fldSimple w:instr="DOCPROPERTY v">${run("4.2")}</w:fldSimple>`, "Version 4.2"],
    [field(code("IF ") + field(code("PAGE"), run("1")) + code(" = 1"), run("first")), "first"],
    [run("Page ") + field(code("PAGE"), ""), "Page [not calculated: PAGE]"],
    [edge("begin") + code(" SEQ Figure ") + edge("end"), "[not calculated: SEQ Figure]"],
    ['<w:fldSimple w:instr="NUMPAGES"/>', "[not calculated: NUMPAGES]"],
    [run("indexed") + field(code('XE "term"'), "") + field(code("SEQ Figure \\h"), ""), "indexed"],
    [field(code("PAGE"), run("7")), "7"],
    [run("never ended") + edge("begin") + code("PAGE"), "never ended"],
    [field(code('HYPERLINK "https://a.test/"'), run("a") + run("b")), "[ab](https://a.test/)"],
    [`<w:hyperlink r:id="link" w:anchor="top">${run("c")}</w:hyperlink>`, "[c](https://b.test/#top)"],
    [
      edge("begin", "<w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>") + edge("end") + run(" Yes"),
      "[x] Yes",
    ],
    [
      holding(`<w:ruby><w:rt>${run("とうきょう")}</w:rt><w:rubyBase>${run("東京")}</w:rubyBase></w:ruby>`),
      "東京(とうきょう)",
    ],
    [
      `<m:oMath><m:f><m:num>${math("a+1")}</m:num><m:den><m:sSup><m:e>${math("x")}</m:e>` +
      `<m:sup>${math("2")}</m:sup></m:sSup></m:den></m:f></m:oMath>`,
      "[equation: (a+1)/(x^2)]",
    ],
    [
      `<m:oMath>${math("2")}<m:f><m:num>${math("1")}</m:num><m:den>${math("2")}</m:den></m:f>${math("+")}` +
      `<m:sSup><m:e>${math("x")}</m:e><m:sup>${math("2")}</m:sup></m:sSup>${math("y")}</m:oMath>`,
      "[equation: 2 1/2+x^2 y]",
    ],
    [holding('<w:drawing><wp:docPr descr="A map"/><pic:pic/></w:drawing>'), "[picture: A map]"],
    [holding('<w:drawing><c:chart r:id="absent"/></w:drawing>'), "[chart]"],
    [holding('<w:drawing><dgm:relIds r:dm="diagram"/></w:drawing>'), "[diagram: Plan; Do]"],
    [
      holding(
        `<mc:AlternateContent><mc:Choice><w:drawing>${box1}</w:drawing></mc:Choice>` +
          `<mc:Fallback><w:pict>${box1}</w:pict></mc:Fallback></mc:AlternateContent>`,
      ),
      "[text box: Boxed]",
    ],
    [run("x") + holding('<w:footnoteReference w:id="7"/><w:commentReference w:id="0"/>'), "x[^1][comment 1]"],
  ];
  const section = '<w:sectPr><w:headerReference w:type="default" r:id="top"/>' +
    '<w:headerReference w:type="first" r:id="unused"/><w:footerReference r:id="bottom"/></w:sectPr>';
  const read = await paragraphsOf(box, cases.map(([xml]) => paragraph(xml)).join("") + section, {
    styles: [
      "styles",
      '<w:styles><w:style w:styleId="Old"><w:rPr><w:strike/></w:rPr></w:style>' +
      `<w:style w:styleId="Gone">${set("basedOn", "Old")}</w:style></w:styles>`,
    ],
    link: ["hyperlink", "https://b.test/"],
    diagram: [
      "diagramData",
      "<dgm:dataModel><a:p><a:t>Plan</a:t></a:p><a:p><a:t>Do</a:t></a:p></dgm:dataModel>",
    ],
    notes: [
      "footnotes",
      `<w:footnotes><w:footnote w:id="7">${paragraph(run("Net"))}</w:footnote></w:footnotes>`,
    ],
    comments: [
      "comments",
      `<w:comments><w:comment w:id="0" w:author="Li">${paragraph(run("Why?"))}</w:comment></w:comments>`,
    ],
    top: ["header", `<w:hdr>${paragraph(run("Draft"))}</w:hdr>`],
    unused: ["header", `<w:hdr>${paragraph(run("Switched off"))}</w:hdr>`],
    bottom: ["footer", `<w:ftr>${paragraph(run("Confidential"))}</w:ftr>`],
  });
  assert.deepEqual(read, [
    "[header: Draft]",
    ...cases.map(([, shown]) => shown),
    "[^1]: Net",
    "[comment 1 by Li]: Why?",
    "[footer: Confidential]",
  ]);
});

test("lists and headings have the numbers that Word gives them", async (box) => {
  const level = (at, format, text, more = "") =>
    `<w:lvl w:ilvl="${at}">${more}${set("start", 1)}${set("numFmt", format)}${set("lvlText", text)}</w:lvl>`;
  const definitions = [
    level(0, "decimal", "%1.") + level(1, "lowerLetter", "(%2)") + level(2, "bullet", "•"),
    level(0, "chineseCountingThousand", "第%1章", set("start", 10)) +
    level(1, "decimal", "%1.%2", `${set("pStyle", "H2")}<w:isLgl/>`),
    level(0, "upperRoman", "%1", set("start", 49)) + level(1, "bullet", "☒"),
  ].map((levels, id) => `<w:abstractNum w:abstractNumId="${id}">${levels}</w:abstractNum>`);
  const fromSeven = `<w:lvlOverride w:ilvl="0">${set("startOverride", 7)}</w:lvlOverride>`;
  const lists = [[0], [0, fromSeven], [1], [2]].map(([definition, override = ""], at) =>
    `<w:num w:numId="${at + 1}">${set("abstractNumId", definition)}${override}</w:num>`
  );
  const item = (list, at = 0) => `<w:numPr>${set("ilvl", at)}${set("numId", list)}</w:numPr>`;
  const heading = (at) =>
    `<w:style w:styleId="H${at}">${set("name", `heading ${at}`)}<w:pPr><w:numPr>${
      set("numId", 3)
    }</w:numPr></w:pPr></w:style>`;
  const cases = [
    [set("pStyle", "H1"), "# 第十章 x"],
    [item(1), "1. x"],
    [item(1, 1), "  (a) x"],
    [item(1, 1), "  (b) x"],
    [item(1, 2), "    - x"],
    ["", "x"],
    [item(1), "2. x"],
    [item(1, 1), "  (a) x"],
    [set("pStyle", "H1"), "# 第十一章 x"],
    [set("pStyle", "H2"), "## 11.1 x"],
    [set("pStyle", "H2") + item(0), "## x"],
    [item(2), "7. x"],
    [item(2), "8. x"],
    [item(4), "XLIX x"],
    [item(4, 1), "  - [x] x"],
  ];
  const read = await paragraphsOf(
    box,
    cases.map(([properties]) => paragraph(run("x"), properties)).join(""),
    {
      numbering: ["numbering", `<w:numbering>${definitions.join("")}${lists.join("")}</w:numbering>`],
      styles: ["styles", `<w:styles>${heading(1)}${heading(2)}</w:styles>`],
    },
  );
  assert.deepEqual(read, cases.map(([, shown]) => shown));
});

test("Korean, Japanese and Russian lists count in their own letters", async (box) => {
  const formats = ["ganada", "aiueoFullWidth", "russianLower"];
  const levels = formats.map((format, at) =>
    `<w:lvl w:ilvl="${at}">${set("start", 2)}${set("numFmt", format)}${set("lvlText", `%${at + 1})`)}</w:lvl>`
  );
  const numbering = `<w:numbering><w:abstractNum w:abstractNumId="0">${levels.join("")}</w:abstractNum>` +
    `<w:num w:numId="1">${set("abstractNumId", 0)}</w:num></w:numbering>`;
  const items = formats.map((_, at) =>
    paragraph(run("x"), `<w:numPr>${set("ilvl", at)}${set("numId", 1)}</w:numPr>`)
  );
  assert.deepEqual(await paragraphsOf(box, items.join(""), { numbering: ["numbering", numbering] }), [
    "나) x",
    "  イ) x",
    "    б) x",
  ]);
});
