"use strict";
const byId = (id) => document.getElementById(id);
const allSeries = JSON.parse(byId("data").textContent);
const labels = new Map([...new Set(allSeries.map((series) => series.label))].map((label, at) => [label, at]));
const colours = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"];
const marks = ["●", "■", "▲", "◆", "▼"];
const dashes = { measured: "", simulated: "7 3", extrapolated: "1.5 3", emulated: "8 3 1.5 3" };
const maxCharts = 48;
const maxSeries = 30;
const maxMarks = 200;

function scaled(value, base, names) {
  let at = 0;
  for (; value >= base && at < names.length - 1; at++) value /= base;
  return `${Number(value.toPrecision(base === 1024 ? 4 : 3))} ${names[at]}`;
}
const size = (bytes) => scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB"]);
const place = (series, x) => (series.along === "size" ? size(x) : `burst ${x}`);
const rate = (value) => scaled(value, 1000, ["B/s", "kB/s", "MB/s", "GB/s"]);

function add(parent, tag, attributes = {}, text = "") {
  const drawn = tag === "svg" || parent instanceof SVGElement;
  const node = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

// A logarithmic scale from whole powers of `base` onto pixels.
function scale(values, base, from, to) {
  const log = (value) => Math.log2(value) / Math.log2(base);
  const low = Math.floor(log(values.reduce((a, b) => Math.min(a, b))));
  const high = Math.max(low + 1, Math.ceil(log(values.reduce((a, b) => Math.max(a, b)))));
  const ticks = [];
  for (let power = low; power <= high; power += Math.ceil((high - low) / 6)) ticks.push(base ** power);
  return { ticks, at: (value) => from + ((to - from) * (log(value) - low)) / (high - low) };
}

function drawSeries(svg, legend, series, x, y) {
  const colour = colours[labels.get(series.label) % colours.length];
  const mark = marks[labels.get(series.label) % marks.length];
  const points = series.points.filter((_, at, all) => at % Math.ceil(all.length / maxMarks) === 0);
  points.forEach(([position, value, low, high, timing], at) => {
    const [earlierPosition, earlierValue] = points[Math.max(0, at - 1)];
    add(svg, "line", { x1: x.at(earlierPosition), y1: y.at(earlierValue), x2: x.at(position), y2: y.at(value),
      stroke: colour, "stroke-width": 1.5, "stroke-dasharray": dashes[timing], "pointer-events": "none" });
    const spread = low === high ? "" : ` (${rate(low)} to ${rate(high)})`;
    add(svg, "text", { x: x.at(position), y: y.at(value), fill: colour, "font-size": 10, "text-anchor": "middle",
      "dominant-baseline": "central", cursor: "default",
      "data-tip": `${series.label}\n${place(series, position)}: ${rate(value)}${spread}\n${timing}` }, mark);
  });
  const entry = add(legend, "span");
  add(entry, "span", { style: `color: ${colour}` }, `${mark} `);
  entry.append(series.label);
}

function drawChart(panel, members) {
  const shown = members.slice(0, maxSeries);
  const points = shown.flatMap((series) => series.points);
  const x = scale(points.map((point) => point[0]), 2, 78, 530);
  const y = scale(points.map((point) => point[1]), 10, 310, 12);
  const box = add(byId("charts"), "div");
  add(box, "h3", {}, panel);
  const svg = add(box, "svg", { viewBox: "0 0 560 340", role: "img", "aria-label": `Throughput of ${panel}` });
  for (const tick of x.ticks) {
    add(svg, "line", { x1: x.at(tick), x2: x.at(tick), y1: 12, y2: 310, stroke: "#e4e4e4" });
    add(svg, "text", { x: x.at(tick), y: 330, "text-anchor": "middle" }, place(shown[0], tick));
  }
  for (const tick of y.ticks) {
    add(svg, "line", { x1: 78, x2: 530, y1: y.at(tick), y2: y.at(tick), stroke: "#e4e4e4" });
    add(svg, "text", { x: 70, y: y.at(tick) + 4, "text-anchor": "end" }, rate(tick));
  }
  const legend = add(box, "div", { class: "legend" });
  for (const series of shown) drawSeries(svg, legend, series, x, y);
  if (members.length > maxSeries) add(legend, "em", {}, `${members.length - maxSeries} more; filter to see them`);
}

const cipherColumn = (table) => [...table.tHead.rows[0].cells].findIndex((cell) => cell.textContent === "Cipher");

function applyFilters() {
  const words = byId("text").value.toLowerCase().split(/\s+/);
  const work = byId("work").value;
  const matches = (text) => words.every((word) => text.toLowerCase().includes(word));
  for (const table of document.querySelectorAll("table")) {
    const column = cipherColumn(table);
    for (const row of table.tBodies[0].rows) {
      const cells = [...row.cells].map((cell) => cell.textContent);
      row.hidden = !matches(cells.join(" ")) || (work !== "" && column >= 0 && cells[column] !== work);
    }
  }
  byId("charts").replaceChildren();
  const panels = new Map();
  for (const series of allSeries) {
    if ((work !== "" && series.work !== work) || !matches(`${series.label} ${series.panel} ${series.points[0][4]}`)) continue;
    if (!panels.has(series.panel)) panels.set(series.panel, []);
    panels.get(series.panel).push(series);
  }
  for (const [panel, members] of [...panels].slice(0, maxCharts)) drawChart(panel, members);
  if (panels.size > maxCharts) add(byId("charts"), "em", {}, `${panels.size - maxCharts} more charts; filter to see them`);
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

const works = new Set();
for (const table of document.querySelectorAll("table")) {
  const column = cipherColumn(table);
  if (column >= 0) for (const row of table.tBodies[0].rows) works.add(row.cells[column].textContent);
}
byId("throughput").hidden = allSeries.length === 0;
for (const work of works) add(byId("work"), "option", {}, work);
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
applyFilters();
