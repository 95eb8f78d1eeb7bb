/** One page that draws `stream` in a Chinese font, which it names without embedding, as older programs do. */
export function pdfWith(stream, filter = "") {
  const font = "/BaseFont/STSong-Light";
  const head = `%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 300]/Contents 6 0 R/Resources<</Font<</F 4 0 R>>>>>>endobj
4 0 obj<</Type/Font/Subtype/Type0${font}/Encoding/GBK-EUC-H/DescendantFonts[5 0 R]>>endobj
5 0 obj<</Type/Font/Subtype/CIDFontType0${font}/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>
/FontDescriptor<</Type/FontDescriptor/FontName/STSong-Light/Flags 6>>>>endobj
6 0 obj<<${filter}/Length ${stream.length}>>stream\n`;
  return new Blob([head, stream, "\nendstream endobj\ntrailer<</Root 1 0 R>>\n%%EOF"]).bytes();
}
