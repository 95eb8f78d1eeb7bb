import MarkdownIt from "markdown-it";

const markdown = new MarkdownIt({ html: false, breaks: true });
const { escapeHtml } = markdown.utils;

// A link or a picture is shown as its text and its address, so nothing can be fetched or hidden behind a label.
const address = (url: unknown): string => ` <span class="address">${escapeHtml(String(url ?? ""))}</span>`;
markdown.renderer.rules.link_open = () => "";
markdown.renderer.rules.link_close = (tokens, at) => {
  const opening = tokens.findLast((token, index) => index < at && token.type === "link_open")!;
  return opening.markup === "autolink" ? "" : address(opening.attrGet("href"));
};
markdown.renderer.rules.image = (tokens, at) =>
  escapeHtml(tokens[at].content) + address(tokens[at].attrGet("src"));

// These two would keep text from the person who approves it: a link's definition, and the words after a fence.
markdown.disable("reference");
markdown.renderer.rules.fence = (tokens, at) => {
  const { info, content } = tokens[at];
  return `<pre>${info.trim() && `<small>${escapeHtml(info)}</small>`}<code>${
    escapeHtml(content)
  }</code></pre>`;
};

/** Markdown as HTML that holds no script, link or picture. Raw HTML in it stays text. */
export function renderMarkdown(text: string): string {
  return markdown.render(text);
}
