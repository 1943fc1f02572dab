"use strict";
// Draws the charts of charts.py, at the width that their box has.
const colours = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#882255", "#999933", "#332288", "#888888"];
const symbols = ["●", "■", "▲", "◆", "▼"];
const partColours = ["#6b4c9a", "#d9b44a", "#3d5a6c", "#cfcfcf"];
const dashes = { measured: "", simulated: "7 3", extrapolated: "1.5 3", emulated: "8 3 1.5 3", published: "2 5" };
const maxSeries = 30;
const maxMarks = 200;

// A label gets its look once, so a series keeps it in every chart and under every filter.
const looks = new Map();
function lookOf(label) {
  const at = looks.size;
  if (!looks.has(label)) looks.set(label, { colour: colours[at % colours.length], symbol: symbols[at % symbols.length] });
  return looks.get(label);
}

function scaled(value, base, names) {
  let at = 0;
  for (; value >= base * 0.9995 && at < names.length - 1; at++) value /= base;
  return `${Number(value.toPrecision(3))} ${names[at]}`;
}
const axes = {
  size: { title: "Message size", base: 2, text: (bytes) => scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB"]) },
  burst: { title: "Messages in a burst", base: 2, text: String },
  keys: { title: "Keys", base: 2, text: String },
  rate: { title: "Rate, end to end", base: 10, text: (rate) => scaled(rate, 1000, ["B/s", "kB/s", "MB/s", "GB/s"]) },
  latency: { title: "Latency of a burst", base: 10, text: (time) => scaled(time * 1e9, 1000, ["ns", "µs", "ms", "s"]) },
};

function add(parent, tag, attributes = {}, text = "") {
  const drawn = tag === "svg" || parent instanceof SVGElement;
  const node = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

// Onto pixels: from zero where a rate or time spans under a decade, else by whole powers of the base.
function scale(values, axis, from, to, mostTicks) {
  const least = values.reduce((a, b) => Math.min(a, b));
  const most = values.reduce((a, b) => Math.max(a, b));
  if (axis.base === 10 && most < 10 * least) {
    const decade = 10 ** Math.floor(Math.log10(most / mostTicks));
    const step = decade * [1, 2, 5, 10].find((factor) => factor * decade * mostTicks >= most);
    const steps = Math.ceil(most / step);
    const ticks = Array.from({ length: steps + 1 }, (_, at) => at * step);
    return { ticks, note: "", at: (value) => from + ((to - from) * value) / (steps * step) };
  }
  const log = (value) => Math.log2(value) / Math.log2(axis.base);
  const low = Math.floor(log(least));
  const high = Math.max(low + 1, Math.ceil(log(most)));
  const ticks = [];
  for (let power = low; power <= high; power += Math.ceil((high - low) / mostTicks)) ticks.push(axis.base ** power);
  return { ticks, note: " (log scale)", at: (value) => from + ((to - from) * (log(value) - low)) / (high - low) };
}

function addToLegend(legend, colour, symbol, text) {
  const entry = add(legend, "span");
  add(entry, "span", { style: `color: ${colour}` }, `${symbol} `);
  entry.append(text);
}

function drawLine(svg, legend, line, x, y) {
  const { colour, symbol } = lookOf(line.series);
  const marks = line.marks.filter((_, at, all) => at % Math.ceil(all.length / maxMarks) === 0);
  const shape = line.series !== line.label ? "○" : symbol;
  marks.forEach(([position, value, text, timing], at) => {
    const [earlierPosition, earlierValue] = marks[Math.max(0, at - 1)];
    add(svg, "line", { x1: x.at(earlierPosition), y1: y.at(earlierValue), x2: x.at(position), y2: y.at(value),
      stroke: colour, "stroke-width": 1.8, "stroke-dasharray": dashes[timing], "pointer-events": "none" });
    add(svg, "text", { x: x.at(position), y: y.at(value), fill: colour, "font-size": 10, "text-anchor": "middle",
      "dominant-baseline": "central", cursor: "default", "data-tip": `${line.label}\n${text}\n${timing}` }, shape);
  });
  addToLegend(legend, colour, shape, `${line.label}, ${[...new Set(marks.map((mark) => mark[3]))].join(" and ")}`);
}

function drawLines(box, chart, lines) {
  const width = box.clientWidth;
  const height = Math.max(270, Math.min(460, 0.55 * width));
  const [left, right, top, bottom] = [68, width - 30, 30, height - 44];
  const marks = lines.flatMap((line) => line.marks);
  const [xAxis, yAxis] = [axes[chart.x], axes[chart.y]];
  const x = scale(marks.map((mark) => mark[0]), xAxis, left, right, Math.max(2, Math.floor((right - left) / 75)));
  const y = scale(marks.map((mark) => mark[1]), yAxis, bottom, top, 7);
  const svg = add(box, "svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": chart.title });
  for (const tick of x.ticks) {
    add(svg, "line", { x1: x.at(tick), x2: x.at(tick), y1: top, y2: bottom, stroke: "#e4e4e4" });
    add(svg, "text", { x: x.at(tick), y: bottom + 18, "text-anchor": "middle" }, tick ? xAxis.text(tick) : "0");
  }
  for (const tick of y.ticks) {
    add(svg, "line", { x1: left, x2: right, y1: y.at(tick), y2: y.at(tick), stroke: "#e4e4e4" });
    add(svg, "text", { x: left - 8, y: y.at(tick) + 4, "text-anchor": "end" }, tick ? yAxis.text(tick) : "0");
  }
  add(svg, "text", { x: 0, y: 14, fill: "#555" }, yAxis.title + y.note);
  add(svg, "text", { x: (left + right) / 2, y: height - 6, fill: "#555", "text-anchor": "middle" }, xAxis.title + x.note);
  const legend = add(box, "div", { class: "legend" });
  for (const line of lines) drawLine(svg, legend, line, x, y);
}

// Bars of one part share a scale from zero. A bar of named parts shows their shares.
function drawBars(box, chart, bars) {
  const total = (bar) => bar.parts.reduce((a, b) => a + b);
  const longest = Math.max(...bars.map(total));
  for (const bar of bars) {
    add(box, "div", { class: "legend" }, `${bar.label}, ${bar.timing}; ${bar.text}`);
    const track = add(box, "div", { class: "bar" });
    bar.parts.forEach((part, at) => {
      const share = (100 * part) / (chart.part_names ? total(bar) : longest);
      const colour = chart.part_names ? partColours[at] : lookOf(bar.label).colour;
      const tip = chart.part_names ? `${chart.part_names[at]}: ${Math.round(share)}%` : bar.text;
      add(track, "span", { style: `width: ${share}%; background: ${colour}`, "data-tip": tip });
    });
  }
  const legend = add(box, "div", { class: "legend" });
  chart.part_names?.forEach((name, at) => addToLegend(legend, partColours[at], "■", name));
}

// `members` are those of its lines or bars that are to be shown.
function drawChart(box, chart, members = chart.lines ?? chart.bars) {
  add(box, "h3", {}, chart.title);
  (chart.lines ? drawLines : drawBars)(box, chart, members.slice(0, maxSeries));
  if (members.length > maxSeries) add(box, "em", {}, `${members.length - maxSeries} more; filter to see them`);
}
