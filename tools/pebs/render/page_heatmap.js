// SPDX-License-Identifier: GPL-2.0
// The heat map: a canvas for each band. All share the range of time and the scale of colour.
/* exported showHeatmap */
/* global byId, bytes, colours, element, number, percent, report, short, swatch, unit, weight */
"use strict";

// Cells that would be smaller than this many pixels are drawn together, as one spot.
const SPOT = { width: 4, height: 3 };
// The page opens with at most this many bands, each with at least this share.
const FIRST = { bands: 8, share: 0.005 };
const LARGE = { bytes: 256, share: 0.05 };
const LEAST_DRAG = 5;
const FAINTEST = 0.22;

const view = { bands: [], time: null, whole: null, hidden: new Set(), shown: 0 };

// All times in view have one unit, and the decimals that tell those a step apart.
function duration(ns, step) {
	const units = [[1e9, "s"], [1e6, "ms"], [1e3, "\u00b5s"]];
	const [size, name] = units.find(([least]) => view.time[1] >= least) || [1, "ns"];
	const decimals = Math.min(9, Math.max(0, Math.ceil(Math.log10(size / step) - 1e-9)));

	return ns ? `${(ns / size).toFixed(decimals)} ${name}` : "0";
}

function address(band, offset) {
	const at = BigInt(band.start) + BigInt(Math.floor(offset));

	return `${band.by_offset ? "+" : ""}0x${at.toString(16)}`;
}

function clamp(value, [low, high]) {
	return Math.min(high, Math.max(low, value));
}

// Joins a band's bins along one axis, in twos, until they are large enough to see.
function scaleOf([origin, bin], range, pixels, least) {
	const perUnit = pixels / (range[1] - range[0]);
	const joined = 2 ** Math.max(0, Math.ceil(Math.log2(least / (bin * perUnit))));
	const size = bin * joined;

	return {
		size,
		indexOfBin: (number) => Math.floor(number / joined),
		indexAt: (pixel) => Math.floor((range[0] + pixel / perUnit - origin) / size),
		span: (index) => [origin + index * size, origin + (index + 1) * size],
		pixel: (at) => clamp(Math.round((at - range[0]) * perUnit), [0, pixels]),
	};
}

function overlaps(span, range) {
	return span[1] > range[0] && span[0] < range[1];
}

function gatherSpots(band) {
	const { cells, canvas } = band;

	band.x = scaleOf(band.columns, view.time, canvas.clientWidth, SPOT.width);
	band.y = scaleOf(band.rows, band.range, canvas.clientHeight, SPOT.height);
	band.spots = new Map();
	for (let i = 0; i < cells.length; i += 6) {
		const [column, row, source, samples, events, mean] = cells.slice(i, i + 6);
		const x = band.x.indexOfBin(column), y = band.y.indexOfBin(row), key = `${x},${y}`;

		if (view.hidden.has(source) || !overlaps(band.x.span(x), view.time) ||
			!overlaps(band.y.span(y), band.range))
			continue;
		if (!band.spots.has(key))
			band.spots.set(key, { x, y, samples: 0, events: 0, cycles: 0, sources: [] });
		const spot = band.spots.get(key);

		spot.samples += samples;
		spot.events += events;
		spot.cycles += events * mean;
		spot.sources[source] = (spot.sources[source] || 0) + events;
	}
}

// Bands have spots of different widths, so their rates are compared and not their counts.
function rateOf(band, spot) {
	return spot.events / band.x.size * 1e9;
}

function sourcesOf(spot) {
	return spot.sources.map((events, source) => ({ source, events }))
		.filter(Boolean).sort((a, b) => b.events - a.events);
}

function paint(band, least, most) {
	const { canvas, x, y } = band, context = canvas.getContext("2d");

	canvas.width = canvas.clientWidth * devicePixelRatio;
	canvas.height = canvas.clientHeight * devicePixelRatio;
	context.scale(devicePixelRatio, devicePixelRatio);
	for (const spot of band.spots.values()) {
		const heat = most > least ? Math.log(rateOf(band, spot) / least) / Math.log(most / least) : 1;
		const [left, right] = x.span(spot.x).map(x.pixel), [top, bottom] = y.span(spot.y).map(y.pixel);

		context.globalAlpha = FAINTEST + (1 - FAINTEST) * heat;
		context.fillStyle = colours[sourcesOf(spot)[0].source];
		context.fillRect(left, top, right - left, bottom - top);
	}
	band.ends.replaceChildren(element("span", {}, address(band, band.range[0])),
		element("span", {}, address(band, band.range[1] - 1)));
}

function drawTicks() {
	const [from, to] = view.time, rough = (to - from) / Math.max(2, byId("ticks").clientWidth / 110);
	const power = 10 ** Math.floor(Math.log10(Math.max(1, rough)));
	const step = [1, 2, 5, 10].map((n) => n * power).find((n) => n >= rough);

	byId("ticks").replaceChildren();
	for (let at = Math.ceil(from / step) * step; at < to - rough / 2; at += step)
		byId("ticks").append(element("span", { style: `left: ${(at - from) / (to - from) * 100}%` },
			duration(at, step)));
}

function draw() {
	const bands = view.bands.slice(0, view.shown), whole = view.time.every((at, i) => at === view.whole[i]);
	let least = Infinity, most = 0;

	view.bands.forEach((band, i) => { band.element.hidden = i >= view.shown; });
	for (const band of bands) {
		gatherSpots(band);
		for (const spot of band.spots.values()) {
			least = Math.min(least, rateOf(band, spot));
			most = Math.max(most, rateOf(band, spot));
		}
	}
	bands.forEach((band) => paint(band, least, most));
	drawTicks();
	byId("least").textContent = most ? short(least) : "";
	byId("most").textContent = most ? `${short(most)} ${unit}/s in a spot, log scale` : "";
	byId("more-bands").hidden = view.shown >= view.bands.length;
	byId("bands-left").hidden = view.shown < view.bands.length;
	byId("earlier").disabled = view.time[0] <= view.whole[0];
	byId("later").disabled = view.time[1] >= view.whole[1];
	byId("zoom-out").disabled = whole;
	byId("reset").disabled = whole && bands.every((band) => band.range[1] - band.range[0] === band.bytes);
}

// Returns the range of this middle and length that lies inside the whole.
function fitted(middle, length, whole) {
	length = Math.min(length, whole[1] - whole[0]);
	const from = Math.round(clamp(middle - length / 2, [whole[0], whole[1] - length]));

	return [from, Math.min(whole[1], from + Math.round(length))];
}

// Zooming stops where the finest band has no more to show.
function setTime(middle, length) {
	const finest = Math.min(...view.bands.map((band) => band.columns[1]));

	view.time = fitted(middle, Math.max(length, 4 * finest), view.whole);
}

function moveTime(factor, shift) {
	const [from, to] = view.time;

	setTime((from + to) / 2 + shift * (to - from), factor * (to - from));
	draw();
}

function reset() {
	view.time = view.whole;
	view.bands.forEach((band) => { band.range = [0, band.bytes]; });
	draw();
}

function describeSpot(band, spot) {
	const [start, end] = band.x.span(spot.x).map((at) => clamp(at, view.whole));
	const [low, high] = band.y.span(spot.y).map((at) => clamp(at, [0, band.bytes]));
	const mean = report.has_latencies ? `, mean ${number(spot.cycles / spot.events)} cycles` : "";

	return [
		element("b", {}, band.name),
		element("div", { class: "quiet" },
			`${address(band, low)}, ${bytes(high - low)}; ${duration(start, band.x.size / 2)} to ` +
			duration(end, band.x.size / 2)),
		element("div", {}, `${number(spot.samples)} sample${spot.samples === 1 ? "" : "s"}, ` +
			`about ${short(spot.events)} ${unit}${mean}`),
		...sourcesOf(spot).map(({ source, events }) => element("div", {}, swatch(source),
			`${percent(events / spot.events)} ${report.sources[source].name}`)),
	];
}

function showTip(band, event) {
	const spot = band.spots.get(`${band.x.indexAt(event.offsetX)},${band.y.indexAt(event.offsetY)}`);
	const tip = byId("tip"), beside = (at, size, room) => at + 14 + size < room ? at + 14 : at - 14 - size;

	tip.hidden = !spot;
	if (!spot)
		return;
	tip.replaceChildren(...describeSpot(band, spot));
	tip.style.left = "0";
	tip.style.top = `${Math.max(0, beside(event.clientY, tip.offsetHeight, innerHeight))}px`;
	tip.style.left = `${Math.max(0, beside(event.clientX, tip.offsetWidth, innerWidth))}px`;
}

// The parts of the canvas that a drag spans, from 0 to 1. Along an axis where it hardly moved, all.
function dragged(box, start, event) {
	const part = (a, b, edge, size) => Math.abs(a - b) < LEAST_DRAG ? [0, 1] :
		[Math.min(a, b), Math.max(a, b)].map((at) => clamp((at - edge) / size, [0, 1]));

	return [part(start.clientX, event.clientX, box.left, box.width),
		part(start.clientY, event.clientY, box.top, box.height)];
}

function showSelection(box, [x, y]) {
	byId("selection").hidden = x[1] - x[0] === 1 && y[1] - y[0] === 1;
	byId("selection").style.cssText = `left: ${box.left + x[0] * box.width}px; ` +
		`top: ${box.top + y[0] * box.height}px; width: ${(x[1] - x[0]) * box.width}px; ` +
		`height: ${(y[1] - y[0]) * box.height}px`;
}

function zoomTo(band, [x, y]) {
	const middle = (range, part) => range[0] + (range[1] - range[0]) * (part[0] + part[1]) / 2;
	const length = (range, part) => (range[1] - range[0]) * (part[1] - part[0]);

	setTime(middle(view.time, x), length(view.time, x));
	band.range = fitted(middle(band.range, y), Math.max(length(band.range, y), 2 * band.rows[1]),
		[0, band.bytes]);
	draw();
}

function listen(band) {
	const { canvas } = band;
	let start = null;

	canvas.onpointerdown = (event) => {
		start = event.button ? null : event;
		canvas.setPointerCapture(event.pointerId);
		byId("tip").hidden = true;
	};
	canvas.onpointermove = (event) => {
		const box = canvas.getBoundingClientRect();

		if (start)
			showSelection(box, dragged(box, start, event));
		else
			showTip(band, event);
	};
	canvas.onpointerup = (event) => {
		if (start)
			zoomTo(band, dragged(canvas.getBoundingClientRect(), start, event));
	};
	canvas.onlostpointercapture = () => {
		start = null;
		byId("selection").hidden = true;
	};
	canvas.onpointerleave = () => { byId("tip").hidden = true; };
	canvas.ondblclick = reset;
}

function shareOf(band) {
	return weight(band) / weight(report);
}

function makeBand(band, all) {
	const share = `${percent(shareOf(band))} of ${report.has_latencies ? "cycles" : unit}`;
	const twin = all.some((other) => other.name === band.name && other.pid !== band.pid);
	const height = band.bytes > LARGE.bytes && shareOf(band) >= LARGE.share ? 128 : 64;

	band.canvas = element("canvas", {
		style: `height: ${height}px`, role: "img", "aria-label": `Heat map of ${band.name}`,
	});
	band.ends = element("div", { class: "ends" });
	band.element = element("div", { class: "band" },
		element("div", { class: "title", title: band.name }, element("b", {}, band.name),
			element("div", { class: "quiet" },
				`${share}, spans ${bytes(band.bytes)}${twin ? `, pid ${band.pid}` : ""}`)),
		band.ends, band.canvas);
	listen(band);
	return band;
}

function makeLegendButton(source, index) {
	const button = element("button", { "aria-pressed": true }, swatch(index), source.name);

	button.onclick = () => {
		if (!view.hidden.delete(index))
			view.hidden.add(index);
		button.setAttribute("aria-pressed", !view.hidden.has(index));
		draw();
	};
	return button;
}

function showHeatmap(heatmap) {
	const left = heatmap.nr_bands - heatmap.bands.length;

	if (!heatmap.bands.length) {
		byId("heatmap").replaceChildren(element("p", { class: "quiet" },
			"There is no heat map, since no sample has a data address."));
		return;
	}
	view.whole = [0, heatmap.ns + 1];
	view.bands = heatmap.bands.map((band) => makeBand(band, heatmap.bands));
	view.shown = clamp(view.bands.filter((band) => shareOf(band) >= FIRST.share).length, [1, FIRST.bands]);
	byId("bands").append(...view.bands.map((band) => band.element));
	byId("legend").append(...report.sources.map(makeLegendButton));
	byId("more-bands").textContent = `Show ${view.bands.length - view.shown} more`;
	byId("bands-left").textContent = left ? `${number(left)} lesser ranges are left out.` : "";
	byId("more-bands").onclick = () => { view.shown = Infinity; draw(); };
	byId("zoom-in").onclick = () => moveTime(0.5, 0);
	byId("zoom-out").onclick = () => moveTime(2, 0);
	byId("earlier").onclick = () => moveTime(1, -0.5);
	byId("later").onclick = () => moveTime(1, 0.5);
	byId("reset").onclick = reset;
	reset();
	new ResizeObserver(draw).observe(byId("ticks"));
}
