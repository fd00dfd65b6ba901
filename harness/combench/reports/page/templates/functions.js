"use strict";
// Names reach the page only through textContent, so they stay text.
const PAGE_SIZE = 50;
const TEXT_COLUMNS = 3;

const { headings, rows } = JSON.parse(document.getElementById("function-data").textContent);
const symbolOf = (row) => row[headings.length];
const searchable = new Map(
  rows.map((row) => [row, [...row.slice(0, TEXT_COLUMNS), symbolOf(row)].join("\n").toLowerCase()]),
);
const table = document.querySelector("#functions table");
const search = document.getElementById("search");
const more = document.getElementById("more");
const isNumber = (column) => column >= TEXT_COLUMNS;
const timeColumn = headings.length - 1;
let shown = PAGE_SIZE;

function format(value, column) {
  if (!isNumber(column)) return value;
  if (value === null) return "n/a";
  return value.toLocaleString("en-US", { minimumFractionDigits: column === timeColumn ? 3 : 0 });
}

function rowElement(row) {
  const element = document.createElement("tr");
  headings.forEach((_, column) => {
    const cell = element.insertCell();
    cell.textContent = format(row[column], column);
    cell.classList.toggle("number", isNumber(column));
  });
  element.cells[0].title = symbolOf(row);
  return element;
}

function draw(count) {
  shown = count;
  const words = search.value.toLowerCase().split(/\s+/);
  const matches = rows.filter((row) => words.every((word) => searchable.get(row).includes(word)));
  table.tBodies[0].replaceChildren(...matches.slice(0, shown).map(rowElement));
  more.hidden = matches.length <= shown;
  document.getElementById("matches").textContent =
    `${matches.length.toLocaleString("en-US")} of ${rows.length.toLocaleString("en-US")} rows`;
}

function sortBy(column) {
  const headers = [...table.tHead.rows[0].cells];
  const current = headers[column].getAttribute("aria-sort");
  const descending = current ? current === "ascending" : isNumber(column);
  headers.forEach((header) => header.removeAttribute("aria-sort"));
  headers[column].setAttribute("aria-sort", descending ? "descending" : "ascending");
  const order = isNumber(column) ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
  rows.sort(({ [column]: a }, { [column]: b }) => {
    // What was not measured comes last in both directions.
    if (a === null || b === null) return (a === null) - (b === null);
    return descending ? order(b, a) : order(a, b);
  });
  draw(PAGE_SIZE);
}

headings.forEach((heading, column) => {
  const header = table.tHead.rows[0].appendChild(document.createElement("th"));
  header.classList.toggle("number", isNumber(column));
  header.appendChild(document.createElement("button")).textContent = heading;
  header.addEventListener("click", () => sortBy(column));
});
search.addEventListener("input", () => draw(PAGE_SIZE));
more.addEventListener("click", () => draw(shown * 2));
sortBy(timeColumn);
