// A renderer for templates with sections, paths and filters.
let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const pick = (items) => items[random(items.length)];

const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
const escapeHtml = (value) => String(value).replace(/[&<>"]/g, (character) => ENTITIES[character]);
const FILTERS = {
  upper: (text) => text.toUpperCase(),
  money: (amount) => `$${amount.toFixed(2).replace(/\B(?=(\d{3})+\.)/g, ",")}`,
  list: (items) => items.join(", "),
};

function parse(template) {
  const open = [{ children: [] }];
  template.split(/\{\{\s*(.*?)\s*\}\}/).forEach((token, index) => {
    const { children } = open.at(-1);
    if (index % 2 === 0) {
      children.push({ type: "text", text: token });
    } else if (token.startsWith("/")) {
      open.pop();
    } else if (token.startsWith("#")) {
      const [type, path] = token.slice(1).split(" ");
      open.push({ type, path, children: [] });
      children.push(open.at(-1));
    } else {
      const [path, ...filters] = token.split("|").map((part) => part.trim());
      children.push({ type: "value", path, filters });
    }
  });
  return open[0].children;
}

const lookUp = (context, path) => path.split(".").reduce((value, key) => value?.[key], context);
const render = (nodes, context) => nodes.map((node) => renderNode(node, context)).join("");

function renderNode({ type, text, path, filters, children }, context) {
  switch (type) {
    case "text":
      return text;
    case "if":
      return lookUp(context, path) ? render(children, context) : "";
    case "each":
      return lookUp(context, path)
        .map((item, index) => render(children, { ...context, ...item, index }))
        .join("");
    default:
      return escapeHtml(filters.reduce((value, name) => FILTERS[name](value), lookUp(context, path) ?? ""));
  }
}

const INVOICE = `<h1>{{ shop.name | upper }}</h1><p>Dear {{ customer.name }},</p>
<table>{{#each lines}}
  <tr id="{{ index }}"><td>{{ title }}</td><td>{{ price | money }}</td><td>{{ tags | list }}</td>
  {{#if sale}}<td>On sale at {{ shop.name }}!</td>{{/if}}</tr>{{/each}}
</table>`;

const pages = Array.from({ length: 4_000 }, (_, id) => {
  const lines = Array.from({ length: 5 + random(20) }, () => ({
    title: pick(["Tea & cake", '12" record', "<b>Socks</b>", "Lamp"]),
    price: random(500_000) / 100,
    tags: ["new", "gift", "bulk"].slice(random(3)),
    sale: random(4) === 0,
  }));
  return render(parse(INVOICE), { shop: { name: "Bits & Bobs" }, customer: { name: `No. ${id}` }, lines });
});
console.log(pages.join("").length, pages.at(-1).slice(0, 200));
