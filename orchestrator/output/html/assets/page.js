"use strict";
// The page is complete without this script, which only sorts, filters, unfolds, prints and saves.
// It reads names with textContent and never writes markup.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const naturalOrder = new Intl.Collator("en", { numeric: true });
const codeOrder = new Intl.Collator("en");
const grades = ["fail", "incomplete", "warn", "pass"];

function sortKey(cell) {
  const badge = cell.querySelector(".badge");
  if (badge) return grades.findIndex((grade) => badge.classList.contains(grade));
  if (!cell.classList.contains("n")) return cell.textContent;
  return parseFloat(cell.textContent.replaceAll(",", "").replace("−", "-"));
}

// A cell without a figure comes last in either direction.
function compareKeys(a, b, direction, collator) {
  if (typeof a === "string") return direction * collator.compare(a, b);
  return isNaN(a) || isNaN(b) ? isNaN(a) - isNaN(b) : direction * (a - b);
}

function makeSortable(holder) {
  const body = holder.querySelector("tbody");
  const filter = holder.querySelector("input");
  const more = holder.querySelector(".controls button");
  let most = Number(holder.dataset.rows ?? Infinity);

  function showRows() {
    const words = (filter?.value ?? "").toLowerCase().split(" ").filter(Boolean);
    const rows = [...body.children];
    let matches = 0;
    for (const row of rows) {
      const text = words.length ? [...row.cells].map((cell) => cell.textContent).join(" ") : "";
      const match = words.every((word) => text.toLowerCase().includes(word));
      row.classList.toggle("unmatched", !match);
      row.hidden = !match || ++matches > most;
    }
    if (!filter) return;
    const [shown, found, of] = [Math.min(matches, most), matches, rows.length].map((n) => n.toLocaleString("en"));
    holder.classList.toggle("filtered", words.length > 0);
    holder.querySelector("output").textContent = words.length
      ? `${matches ? found : "none"} of ${of} ${matches > 1 ? "match" : "matches"} “${filter.value.trim()}”`
      : `${shown} of ${of}`;
    more.hidden = matches <= most;
  }

  function sortBy(heading) {
    const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of all("th", holder)) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    const keyed = [...body.children].map((row) => [sortKey(row.cells[heading.cellIndex]), row]);
    const collator = heading.matches(".codes") ? codeOrder : naturalOrder;
    keyed.sort(([a], [b]) => compareKeys(a, b, direction, collator));
    body.replaceChildren();
    for (const [, row] of keyed) body.append(row);
    showRows();
  }

  for (const heading of all("th", holder)) {
    heading.tabIndex = 0;
    heading.addEventListener("click", () => sortBy(heading));
    heading.addEventListener("keydown", (event) => event.key === "Enter" && sortBy(heading));
  }
  if (!filter) return;
  filter.addEventListener("input", showRows);
  more.addEventListener("click", () => {
    most = Infinity;
    showRows();
  });
  showRows();
}

function describeCell({ target }) {
  const row = target.hash && !target.title && document.getElementById(target.hash.slice(1));
  if (row) target.title = [...row.cells].map((cell) => cell.textContent).filter(Boolean).join(" · ");
}

function download(title, extension, type, text) {
  const link = document.createElement("a");
  link.download = `${title.toLowerCase().replace(/[^a-z0-9]+/g, "-").slice(0, 60)}.${extension}`;
  link.href = `data:${type};charset=utf-8,${encodeURIComponent(text)}`;
  link.click();
}

for (const map of all(".map.dense")) map.addEventListener("mouseover", describeCell);
all(".sortable").forEach(makeSortable);
