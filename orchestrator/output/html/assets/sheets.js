// Evidence sheets: the ways to them and back, and printing or saving one alone.

// `#d7` is a part's sheet if it has one, or else its row of the inventory; `#row-d7` is the row.
function reveal(hash) {
  const id = hash.slice(1);
  const ids = [`sheet-${id}`, id.replace(/^row-/, ""), /^d\d+$/.test(id) ? "evidence" : ""];
  const target = ids.map((each) => document.getElementById(each)).find(Boolean);
  if (!target) return;
  for (const row of all("tr.marked")) row.classList.remove("marked");
  if (target.matches("tr")) target.classList.add("marked");
  target.hidden = false;
  target.closest("details")?.setAttribute("open", "");
  target.scrollIntoView();
}

function printSheet(sheet) {
  for (const other of all(".chosen")) other.classList.remove("chosen");
  sheet.closest("details").classList.add("chosen");
  document.body.classList.add("one-sheet");
  print();
}

// A page of its own, with the styles and nothing else of this one.
function saveSheet(sheet) {
  const name = sheet.querySelector("h3").textContent;
  const page = document.implementation.createHTMLDocument();
  page.documentElement.lang = "en";
  page.head.append(...all("meta, link, style", document.head).map((each) => each.cloneNode(true)));
  page.title = `Shakedown evidence sheet · ${name}`;
  page.body.className = "alone";
  page.body.append(sheet.cloneNode(true));
  page.querySelector(".actions").remove();
  download(name, "html", "text/html", `<!DOCTYPE html>\n${page.documentElement.outerHTML}\n`);
}

addEventListener("click", (event) => {
  const { target } = event;
  if (target.matches("button.print")) printSheet(target.closest(".sheet"));
  if (target.matches("button.download")) saveSheet(target.closest(".sheet"));
  // The browser tells of no change when the same link is followed twice.
  const hash = target.closest("a")?.getAttribute("href");
  if (hash !== location.hash) return;
  event.preventDefault();
  reveal(hash);
});

let openedForPrint = [];

addEventListener("beforeprint", () => {
  openedForPrint = all("body:not(.one-sheet) .sheets > details:not([open])");
  for (const sheet of openedForPrint) sheet.open = true;
});

addEventListener("afterprint", () => {
  for (const sheet of openedForPrint) sheet.open = false;
  document.body.classList.remove("one-sheet");
});

for (const sheet of all(".sheets > details")) {
  const id = sheet.id.replace("sheet-", "");
  const cell = document.getElementById(id)?.cells[1];
  if (!cell) continue;
  const link = Object.assign(document.createElement("a"), { href: `#${id}`, title: "Evidence sheet" });
  link.append(...cell.childNodes);
  cell.append(link);
}

addEventListener("hashchange", () => reveal(location.hash));
reveal(location.hash);
