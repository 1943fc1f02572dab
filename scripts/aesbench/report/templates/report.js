// The page: its filters, sorting and tips.
const byId = (id) => document.getElementById(id);
const allCharts = JSON.parse(byId("data").textContent);
const maxChartsInSection = 24;

function drawAnswers() {
  for (const figure of document.querySelectorAll("figure")) {
    figure.lastElementChild.replaceChildren();
    drawChart(figure.lastElementChild, JSON.parse(figure.firstElementChild.textContent));
  }
}

function drawDetails(job, matches) {
  const sections = new Map();
  for (const chart of allCharts.filter((chart) => job === "" || chart.job === job)) {
    const members = (chart.lines ?? chart.bars).filter((it) => matches(`${it.label} ${chart.title} ${timingOf(it)}`));
    if (members.length === 0) continue;
    if (!sections.has(chart.section)) sections.set(chart.section, []);
    sections.get(chart.section).push([chart, members]);
  }
  byId("charts").replaceChildren();
  for (const [title, charts] of sections) {
    const section = add(byId("charts"), "section");
    add(section, "h2", {}, title);
    const grid = add(section, "div", { class: "grid" });
    for (const [chart, members] of charts.slice(0, maxChartsInSection)) drawChart(add(grid, "div"), chart, members);
    if (charts.length > maxChartsInSection) add(section, "em", {}, `${charts.length - maxChartsInSection} more charts; filter to see them`);
  }
}

const cipherColumn = (table) => [...table.tHead.rows[0].cells].findIndex((cell) => cell.textContent === "Cipher");

function applyFilters() {
  const words = byId("text").value.toLowerCase().split(/\s+/);
  const job = byId("job").value;
  const matches = (text) => words.every((word) => text.toLowerCase().includes(word));
  for (const table of document.querySelectorAll("table")) {
    const column = cipherColumn(table);
    for (const row of table.tBodies[0].rows) {
      const cells = [...row.cells].map((cell) => cell.textContent);
      row.hidden = !matches(cells.join(" ")) || (job !== "" && column >= 0 && cells[column] !== job);
    }
  }
  drawDetails(job, matches);
}

function sortBy(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const body = heading.closest("table").tBodies[0];
  const keyed = [...body.rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, value: Number(cell.dataset.value), text: cell.textContent };
  });
  // What has no value goes last either way.
  keyed.sort((a, b) => isNaN(a.value) - isNaN(b.value) || sign * (a.value - b.value || a.text.localeCompare(b.text)));
  for (const { row } of keyed) body.append(row);
}

const jobs = new Set();
for (const table of document.querySelectorAll("table")) {
  const column = cipherColumn(table);
  if (column >= 0) for (const row of table.tBodies[0].rows) jobs.add(row.cells[column].textContent);
}
for (const job of jobs) add(byId("job"), "option", {}, job);
byId("job").parentNode.hidden = jobs.size < 2;
for (const heading of document.querySelectorAll("th")) heading.onclick = () => sortBy(heading);
byId("filters").oninput = byId("filters").onchange = applyFilters;
byId("filters").onsubmit = (event) => event.preventDefault();
document.onpointerover = (event) => {
  const tip = byId("tip");
  tip.textContent = event.target.dataset.tip ?? "";
  tip.hidden = tip.textContent === "";
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - 280))}px`;
  tip.style.top = `${event.clientY + 14}px`;
};
// A phone also sends this when its address bar slides away, which changes no chart.
let drawnWidth = 0;
window.onresize = () => {
  if (drawnWidth === document.body.clientWidth) return;
  drawnWidth = document.body.clientWidth;
  drawAnswers();
  applyFilters();
};
window.onresize();
