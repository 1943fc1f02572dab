"use strict";
// Draws the charts of charts.py, at the width that their box has.
const palette = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#882255", "#999933", "#332288", "#888888"];
const symbols = ["●", "■", "▲", "◆", "▼"];
const partColours = ["#6b4c9a", "#d9b44a", "#3d5a6c", "#cfcfcf"];
const tones = { pick: "#0072B2", plain: "#6b7780", miss: "#D55E00" };
const dashes = { measured: "", simulated: "7 3", extrapolated: "1.5 3", projected: "1.5 3", emulated: "8 3 1.5 3", published: "2 5" };
const maxSeries = 30;
const maxMarks = 200;

// A label gets its look once, so a series keeps it in every chart and under every filter.
// After the palette, each hue turns by the golden angle, so it falls between earlier ones.
const looks = new Map();
function lookOf(label) {
  const at = looks.size;
  const colour = palette[at] ?? `hsl(${(137.508 * at) % 360} 65% ${[30, 55, 42][at % 3]}%)`;
  if (!looks.has(label)) looks.set(label, { colour, symbol: symbols[at % symbols.length] });
  return looks.get(label);
}

function scaled(value, base, names) {
  let at = 0;
  for (; value >= base * 0.9995 && at < names.length - 1; at++) value /= base;
  return `${Number(value.toPrecision(3))} ${names[at]}`;
}
const perSecond = (unit) => (rate) => scaled(rate, 1000, ["", "k", "M", "G"].map((prefix) => `${prefix}${unit}/s`));
const texts = {
  size: (bytes) => scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB"]),
  count: String,
  bytes: perSecond("B"),
  bits: perSecond("b"),
  link: perSecond("bit"),
  messages: perSecond("msg"),
  time: (time) => scaled(time * 1e9, 1000, ["ns", "µs", "ms", "s"]),
};

function add(parent, tag, attributes = {}, text = "") {
  const drawn = tag === "svg" || parent instanceof SVGElement;
  const node = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

// Each scale maps values onto the pixels `from` to `to`, and names its ticks.
function linearScale(most, axis, from, to, mostTicks) {
  const decade = 10 ** Math.floor(Math.log10(most / mostTicks));
  const round = decade * [1, 2, 5, 10].find((factor) => factor * decade * mostTicks >= most);
  const step = axis.unit === "count" ? Math.ceil(round) : round;
  const steps = Math.ceil(most / step - 1e-3);
  const ticks = Array.from({ length: steps + 1 }, (_, at) => [at * step, at ? texts[axis.unit](at * step) : "0"]);
  return { ticks, note: "", at: (value) => from + ((to - from) * value) / (steps * step) };
}

function logScale(least, most, axis, from, to, mostTicks) {
  const base = axis.scale === "doubling" ? 2 : 10;
  const log = (value) => Math.log2(value) / Math.log2(base);
  const low = Math.floor(log(least) + 1e-3);
  const high = Math.max(low + 1, Math.ceil(log(most) - 1e-3));
  const ticks = [];
  for (let power = low; power <= high; power += Math.ceil((high - low) / mostTicks)) ticks.push([base ** power, texts[axis.unit](base ** power)]);
  return { ticks, note: " (log scale)", at: (value) => from + ((to - from) * (log(value) - low)) / (high - low) };
}

// Labels or dates. A run gets a tick if its name has room, from the latest back.
function placesScale(values, least, most, axis, from, to) {
  const at = (value) => from + (to - from) * (0.04 + (0.92 * (value - least)) / (most - least || 1));
  const dateLength = most - least > 3 * 86400 ? 10 : 16;
  const nameOf = (value) => axis.names?.[value].replace(/^(.{12}).{2,}/su, "$1…") ?? new Date(1000 * value).toISOString().slice(0, dateLength).replace("T", " ");
  const ticks = [];
  let free = Infinity;
  for (const value of [...new Set(values)].sort((a, b) => b - a)) {
    const half = 3.6 * nameOf(value).length + 4;
    if (at(value) + half > free) continue;
    ticks.push([value, nameOf(value)]);
    free = at(value) - half;
  }
  return { ticks, note: "", at };
}

// A rate or a time starts from zero, unless it spans over a decade.
function scale(values, axis, from, to, mostTicks) {
  const least = values.reduce((a, b) => Math.min(a, b));
  const most = values.reduce((a, b) => Math.max(a, b));
  if (axis.scale === "places") return placesScale(values, least, most, axis, from, to);
  const isLinear = axis.scale ? axis.scale === "linear" : most < (axis.widest_linear ?? 10) * least;
  return isLinear ? linearScale(most, axis, from, to, mostTicks) : logScale(least, most, axis, from, to, mostTicks);
}

function addToLegend(legend, colour, symbol, text) {
  const entry = add(legend, "span");
  add(entry, "span", { style: `color: ${colour}` }, `${symbol} `);
  entry.append(text);
}

const timingOf = (member) => member.timing ?? [...new Set(member.marks.map((mark) => mark[3]))].join(" and ");

function drawLine(svg, line, x, y) {
  const { colour, symbol } = lookOf(line.series);
  const marks = line.marks.filter((mark, at, all) => mark[4] || at % Math.ceil(all.length / maxMarks) === 0);
  const shape = line.series !== line.label || line.is_median ? "○" : symbol;
  const centred = { fill: colour, "text-anchor": "middle", "dominant-baseline": "central" };
  marks.forEach(([position, value, text, timing, remark], at) => {
    const [earlierPosition, earlierValue] = marks[Math.max(0, at - 1)];
    const [across, up] = [x.at(position), y.at(value)];
    add(svg, "line", { x1: x.at(earlierPosition), y1: y.at(earlierValue), x2: across, y2: up, stroke: colour,
      "stroke-width": line.is_median ? 0.8 : 1.8, "stroke-dasharray": dashes[timing], "pointer-events": "none" });
    add(svg, "text", { x: across, y: up, ...centred, "font-size": 10, cursor: "default", "data-tip": `${line.label}\n${text}\n${timing}` }, shape);
    if (!remark) return;
    add(svg, "circle", { cx: across, cy: up, r: 8, fill: "none", stroke: colour, "stroke-width": 1.5, "pointer-events": "none" });
    add(svg, "text", { x: across, y: up + (remark.startsWith("+") ? -17 : 19), ...centred, "font-weight": 700 }, remark);
  });
  return { colour, shape };
}

function drawLines(box, chart, lines, nameOf) {
  const width = box.clientWidth;
  const height = Math.max(270, Math.min(420, 0.5 * width));
  const [left, right, top, bottom] = [chart.y.unit === "messages" ? 84 : 68, width - 34, 30, height - 44];
  const marks = lines.flatMap((line) => line.marks);
  const guides = (axis) => (chart.guides ?? []).filter((guide) => guide[0] === axis);
  const values = (axis, at) => [...marks.map((mark) => mark[at]), ...guides(axis).map((guide) => guide[1])];
  const x = scale(values("x", 0), chart.x, left, right, Math.max(2, Math.floor((right - left) / 75)));
  const y = scale(values("y", 1), chart.y, bottom, top, 7);
  const svg = add(box, "svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": chart.title });
  const upright = (value, style) => add(svg, "line", { x1: x.at(value), x2: x.at(value), y1: top, y2: bottom, ...style });
  const level = (value, style) => add(svg, "line", { x1: left, x2: right, y1: y.at(value), y2: y.at(value), ...style });
  for (const [tick, text] of x.ticks) {
    upright(tick, { stroke: "#e4e4e4" });
    add(svg, "text", { x: x.at(tick), y: bottom + 18, "text-anchor": "middle" }, text);
  }
  for (const [tick, text] of y.ticks) {
    level(tick, { stroke: "#e4e4e4" });
    add(svg, "text", { x: left - 8, y: y.at(tick) + 4, "text-anchor": "end" }, text);
  }
  for (const [axis, value, name] of chart.guides ?? []) {
    (axis === "x" ? upright : level)(value, { stroke: "#555" });
    const place = axis === "x" ? { x: x.at(value) + 4, y: top + 12 } : { x: right - 4, y: y.at(value) + 14, "text-anchor": "end" };
    add(svg, "text", { ...place, fill: "#555" }, name);
  }
  add(svg, "text", { x: 0, y: 14, fill: "#555" }, chart.y.title + y.note);
  add(svg, "text", { x: (left + right) / 2, y: height - 6, fill: "#555", "text-anchor": "middle" }, chart.x.title + x.note);
  const legend = add(box, "div", { class: "legend" });
  for (const line of lines) {
    const { colour, shape } = drawLine(svg, line, x, y);
    if (!line.is_median) addToLegend(legend, colour, shape, nameOf(line));
  }
}

// Bars share a scale from zero, and a second part is lighter. A bar of named parts shows their shares.
function drawBars(box, chart, bars, nameOf) {
  const total = (bar) => bar.parts.reduce((a, b) => a + b);
  const longest = Math.max(...bars.map(total)) || 1;
  for (const bar of bars) {
    const line = add(box, "div", { class: "small" });
    add(line, "strong", {}, nameOf(bar));
    line.append(` – ${bar.text}`);
    const track = add(box, "div", { class: "bar" });
    bar.parts.forEach((part, at) => {
      const share = (100 * part) / (chart.part_names ? total(bar) : longest);
      const colour = chart.part_names ? partColours[at] : tones[bar.tone] ?? lookOf(bar.series ?? bar.label).colour;
      const opacity = at > 0 && !chart.part_names ? 0.3 : 1;
      const tip = chart.part_names ? `${chart.part_names[at]}: ${Math.round(share)}%` : bar.text;
      add(track, "span", { style: `width: ${share}%; background: ${colour}; opacity: ${opacity}`, "data-tip": tip });
    });
  }
  const legend = add(box, "div", { class: "legend" });
  chart.part_names?.forEach((name, at) => addToLegend(legend, partColours[at], "■", name));
}

// The settings that every line has, other than a baseline's.
function sharedSettings(members) {
  const every = members.filter((it) => it.marks && it.series === it.label).map((line) => line.label.split(" "));
  return (every[0] ?? []).filter((word) => /^[\w.]+=/.test(word) && every.every((words) => words.includes(word)));
}

// `members` are those of its lines or bars that are to be shown. What they all share goes in the title.
function drawChart(box, chart, members = chart.lines ?? chart.bars) {
  const shown = members.slice(0, maxSeries);
  const shared = sharedSettings(shown);
  const areTimedAlike = new Set(shown.map(timingOf)).size === 1;
  const about = [shared.join(" "), areTimedAlike ? timingOf(shown[0]) : ""].filter(Boolean).join("; ");
  add(box, "h3", {}, about ? `${chart.title} (${about})` : chart.title);
  const nameOf = (member) => {
    const name = member.label.split(" ").filter((word) => !shared.includes(word)).join(" ");
    return areTimedAlike || name.includes(`(${timingOf(member)})`) ? name : `${name}, ${timingOf(member)}`;
  };
  (chart.lines ? drawLines : drawBars)(box, chart, shown, nameOf);
  if (chart.key) add(box, "p", { class: "small" }, chart.key);
  if (members.length > maxSeries) add(box, "em", {}, `${members.length - maxSeries} more are in the tables`);
}
