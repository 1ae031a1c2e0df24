
// Saves a card as one SVG that needs no style sheet: its drawings and its words, each where the
// browser has put it, in the colours for paper.

const svgSpace = "http://www.w3.org/2000/svg";
const shapeStyles = ["fill", "stroke", "stroke-width", "stroke-dasharray", "stroke-linecap", "stroke-linejoin", "opacity"];
const fontStyles = ["font-family", "font-size", "font-weight"];

function svgElement(name, attributes) {
  const element = document.createElementNS(svgSpace, name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

function stylesOf(element, names) {
  const style = getComputedStyle(element);
  const plain = (value) => value.replace("rgba(0, 0, 0, 0)", "none");
  return Object.fromEntries(names.map((name) => [name, plain(style.getPropertyValue(name))]));
}

// Not every program that reads SVG knows `paint-order`, so a label loses its halo.
function copyOfShape(shape) {
  const own = Object.fromEntries([...shape.attributes].map(({ name, value }) => [name, value]));
  delete own.class;
  const isText = shape.matches("text");
  const styles = stylesOf(shape, isText ? ["fill", "text-anchor", ...fontStyles] : shapeStyles);
  const copy = svgElement(shape.localName, { ...own, ...styles });
  if (isText) copy.textContent = shape.textContent;
  for (const child of shape.children)
    if (getComputedStyle(child).display !== "none" && !child.matches("title")) copy.append(copyOfShape(child));
  return copy;
}

function copyOfDrawing(drawing, frame) {
  const { a, d, e, f } = drawing.getScreenCTM();
  const group = svgElement("g", { transform: `matrix(${a} 0 0 ${d} ${e - frame.x} ${f - frame.y})` });
  group.append(...copyOfShape(drawing).children);
  return group;
}

// One element for each line that the words take.
function copyOfWords(node, frame) {
  const styles = { ...stylesOf(node.parentElement, fontStyles), fill: getComputedStyle(node.parentElement).color };
  const lines = new Map();
  const range = new Range();
  for (const word of node.data.matchAll(/\S+/g)) {
    range.setStart(node, word.index);
    range.setEnd(node, word.index + word[0].length);
    const [box] = range.getClientRects();
    if (!box) continue;
    const y = (box.y + 0.8 * box.height - frame.y).toFixed(1);
    if (lines.has(y)) lines.get(y).append(" ");
    else lines.set(y, svgElement("text", { x: (box.x - frame.x).toFixed(1), y, ...styles }));
    lines.get(y).append(word[0]);
  }
  return [...lines.values()];
}

function cardAsSvg(card) {
  document.documentElement.classList.add("paper");
  const frame = card.getBoundingClientRect();
  const { width, height } = frame;
  const svg = svgElement("svg", { width, height, viewBox: `0 0 ${width} ${height}` });
  svg.append(svgElement("rect", { width, height, fill: "#fff" }));
  for (const drawing of all("svg", card))
    if (drawing.checkVisibility()) svg.append(copyOfDrawing(drawing, frame));
  for (const walker = document.createTreeWalker(card, NodeFilter.SHOW_TEXT); walker.nextNode(); )
    if (!walker.currentNode.parentElement.closest("svg, button, .controls"))
      svg.append(...copyOfWords(walker.currentNode, frame));
  document.documentElement.classList.remove("paper");
  return new XMLSerializer().serializeToString(svg);
}

function saveCard(card) {
  const title = (card.querySelector("h4") ?? card.closest("section, article").querySelector("h2")).textContent;
  download(title, "svg", "image/svg+xml", cardAsSvg(card));
}

for (const card of new Set(all(".card svg").map((drawing) => drawing.closest(".card")))) {
  const button = document.createElement("button");
  button.className = "save";
  button.textContent = "SVG";
  button.title = "Save this chart as SVG";
  button.addEventListener("click", () => saveCard(card));
  card.append(button);
}
