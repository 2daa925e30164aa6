// Turns Markdown into HTML, with a table of contents.
let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const pick = (items) => items[random(items.length)];

const words = ["the", "**bold**", "*light*", "`a < b`", "[link](https://example.com/a)", "monkey", "climbs", "trees &"];
const phrase = (length) => Array.from({ length }, () => pick(words)).join(" ");
const blocks = [
  () => `${"#".repeat(1 + random(3))} Chapter ${random(500)}: The Monkey's Tale`,
  () => `${phrase(12)}\n${phrase(14)}`,
  () => Array.from({ length: 2 + random(4) }, () => `- ${phrase(5)}`).join("\n"),
  () => "```js\nif (a < b) swap(a, b);\n```",
  () => `> ${phrase(9)}`,
];
const source = Array.from({ length: 30_000 }, () => pick(blocks)()).join("\n\n");

const escapeHtml = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const inline = (text) =>
  escapeHtml(text)
    .replace(/`([^`]+)`/g, "<code>$1</code>")
    .replace(/\*\*(.+?)\*\*/g, "<strong>$1</strong>")
    .replace(/\*(.+?)\*/g, "<em>$1</em>")
    .replace(/\[(.+?)\]\((.+?)\)/g, (_, label, url) => `<a href="${encodeURI(url)}">${label}</a>`);

function convert(markdown) {
  const [lines, contents, used] = [markdown.split(/\r?\n/), [], {}];
  let next = 0;
  const takeWhile = (test) => {
    const start = next;
    while (next < lines.length && test(lines[next])) next++;
    return lines.slice(start, next);
  };
  let html = "";
  while ((takeWhile((line) => !line.trim()), next < lines.length)) {
    const [, hashes, title] = /^(#+) (.*)/.exec(lines[next]) ?? [];
    if (hashes) {
      const slug = title
        .toLowerCase()
        .replace(/[^\w\s]/g, "")
        .trim()
        .split(/\s+/)
        .join("-");
      const id = `${slug}-${(used[slug] = (used[slug] ?? 0) + 1)}`;
      contents.push(`${"  ".repeat(hashes.length - 1)}- [${title}](#${id})`);
      html += `<h${hashes.length} id="${id}">${inline(lines[next++].slice(hashes.length + 1))}</h${hashes.length}>\n`;
    } else if (lines[next].startsWith("```")) {
      const language = lines[next++].slice(3);
      html += `<pre class="${language}">${escapeHtml(takeWhile((line) => line !== "```").join("\n"))}</pre>\n`;
      next++;
    } else if (lines[next].startsWith("- ")) {
      const items = takeWhile((line) => line.startsWith("- ")).map((line) => `<li>${inline(line.substring(2))}</li>`);
      html += `<ul>${items.join("")}</ul>\n`;
    } else {
      const tag = lines[next].startsWith(">") ? "blockquote" : "p";
      html += `<${tag}>${inline(takeWhile(Boolean).join(" ").replace(/^> /, ""))}</${tag}>\n`;
    }
  }
  return { html, contents };
}

const { html, contents } = convert(source);
console.log(html.length, contents.length, contents.at(-1), html.slice(-120));
