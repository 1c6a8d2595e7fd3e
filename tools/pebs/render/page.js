// SPDX-License-Identifier: GPL-2.0
// The head of the page and its tables. Names reach the document only as text, through element().
/* exported bytes */
/* global showHeatmap */
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const report = data.reports[0];
const unit = `${data.noun}s`;
const weight = (row) => report.has_latencies ? row.estimated_cycles : row.estimated_events;

function element(tag, attributes, ...children) {
	const made = document.createElement(tag);

	Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
	made.append(...children);
	return made;
}

function number(value) {
	return Math.round(value).toLocaleString("en-US");
}

function percent(share) {
	return share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

function scaled(value, base, names) {
	let power = 0;

	for (; value >= 999.5 && power < names.length - 1; power++)
		value /= base;
	return `${Number(value.toPrecision(3))}${names[power]}`;
}

function short(value) {
	return scaled(value, 1000, ["", "k", "M", "G", "T", "P"]);
}

function bytes(value) {
	return scaled(value, 1024, [" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"]);
}

// A kind of source has the same hue in every report. Others of its kind take the next shades.
const SHADES = {
	hitm: ["#d1142f", "#ff6f91", "#8f1028"],
	remote: ["#8a3ffc", "#c58af9", "#53209e"],
	core: ["#12a594", "#7cb518", "#0b6b4f", "#5fd3a8", "#4d7c0f"],
	cache: ["#2b72e0", "#22b8d6", "#233a9c", "#8ab4f8"],
	memory: ["#f59f00", "#a34a00", "#d4b106", "#ff6a3d"],
	far: ["#c2279e", "#7a4b3a", "#e879c9"],
	other: ["#7d8797", "#4b5563"],
};

function kindOf({ hitm, remote, miss, level }) {
	if (hitm || remote)
		return hitm ? "hitm" : "remote";
	if (miss)
		return "other";
	if (/^L[012]/.test(level))
		return "core";
	if (/^L[34]|cache$/.test(level))
		return "cache";
	return { "RAM": "memory", "CXL": "far", "persistent memory": "far" }[level] || "other";
}

const colours = report.sources.map((source, index) => {
	const shades = SHADES[kindOf(source)];
	const before = report.sources.slice(0, index).filter((other) => kindOf(other) === kindOf(source));

	return shades[before.length % shades.length];
});

function indexOf(source) {
	return report.sources.findIndex((other) => other.name === source.name);
}

function swatch(index) {
	return element("i", { class: "swatch", style: `background: ${colours[index]}` });
}

// A column has a title and show(row). It can be sorted by if it has value(row).
function makeTable(columns, rows, order) {
	const table = element("table", {}), body = element("tbody", {});
	const heads = columns.map((column) => element("th", { class: column.style || "", title: column.help || "" },
		column.value ? element("button", {}, column.title) : column.title));

	function fill() {
		const { value } = columns[order.column] || {};
		const compare = (a, b) => typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b;

		heads.forEach((head) => head.removeAttribute("aria-sort"));
		if (value) {
			heads[order.column].setAttribute("aria-sort", order.sign > 0 ? "ascending" : "descending");
			rows = [...rows].sort((a, b) => order.sign * compare(value(a), value(b)));
		}
		body.replaceChildren(...rows.map((row) => element("tr", {}, ...columns.map((column) =>
			element("td", { class: column.style || "" }, ...[].concat(column.show(row)))))));
	}

	columns.forEach((column, index) => {
		if (!column.value)
			return;
		heads[index].onclick = () => {
			order.sign = order.column === index ? -order.sign : column.style === "text" ? 1 : -1;
			order.column = index;
			fill();
		};
	});
	fill();
	table.append(element("thead", {}, element("tr", {}, ...heads)), body);
	return table;
}

function figure(title, key, show, help) {
	return { title, help, value: (row) => row[key], show: (row) => show(row[key]) };
}

function figureColumns() {
	const counts = [
		figure("Share", "share", percent, `The row's part of the estimated ${unit}`),
		figure(`Est. ${unit}`, "estimated_events", short, "Each sample stands for its period"),
		figure("Samples", "samples", number),
	];

	return !report.has_latencies ? counts : [
		figure("Cycles", "cycles_share", percent, "The row's part of the summed latency"),
		...counts,
		...["mean", "p50", "p99", "max"].map((key) =>
			figure(key.replace(/^m/, "M"), key, number, "Latency in core cycles")),
	];
}

function latencyColumn() {
	const all = data.latencies.flat(), log = (cycles) => Math.log2(Math.max(cycles, 0.5));
	const low = Math.floor(log(Math.min(...all.map((bar) => bar[0]))));
	const high = Math.ceil(log(Math.max(...all.map((bar) => bar[1] + 1))));
	const left = (cycles) => (log(cycles) - low) / (high - low) * 100;
	const title = element("div", { class: "bars" }, element("div", {}, "Latency in cycles"));

	for (let power = Math.max(0, low); power < high; power += Math.ceil((high - low) / 7))
		title.append(element("span", { style: `left: ${left(2 ** power)}%` }, short(2 ** power)));
	function show(source) {
		const bars = data.latencies[indexOf(source)], most = Math.max(...bars.map((bar) => bar[2]));

		return element("div", { class: "bars" }, ...bars.map(([from, to, events]) => element("i", {
			title: `${from} to ${to} cycles: ${percent(events / source.estimated_events)}`,
			style: `left: ${left(from)}%; width: ${left(to + 1) - left(from)}%; ` +
				`height: ${events / most * 100}%; background: ${colours[indexOf(source)]}`,
		})));
	}
	return { title, show, style: "chart" };
}

function showSources() {
	const name = {
		title: "Source", style: "text", value: (source) => source.name,
		show: (source) => [swatch(indexOf(source)), source.name],
	};

	byId("source-table").append(makeTable(
		[name, ...figureColumns(), ...(report.has_latencies ? [latencyColumn()] : [])], report.sources, {}));
}

function mixColumn(groups) {
	const most = groups.reduce((found, group) => Math.max(found, weight(group)), 0);

	return {
		title: report.has_latencies ? "Cycles by source" : "By source", style: "chart",
		show: (group) => element("div", { class: "stack" }, ...group.sources.map((source) => element("i", {
			title: `${source.name}: ${percent(weight(source) / weight(group))}`,
			style: `width: ${weight(source) / most * 100}%; background: ${colours[indexOf(source)]}`,
		}))),
	};
}

function showTables() {
	const titles = { source: "source line", line: "cache line" };
	const tabs = data.reports.map(({ by }) =>
		element("button", { role: "tab" }, `By ${by.split(",").map((key) => titles[key] || key).join(", ")}`));
	const name = { title: "Name", style: "text", value: (group) => group.name, show: (group) => group.name };
	const order = { column: 1, sign: -1 };
	let chosen = 0;

	function fill() {
		const { groups, nr_groups: all } = data.reports[chosen], word = byId("filter").value.toLowerCase();

		tabs.forEach((tab, index) => tab.setAttribute("aria-selected", index === chosen));
		byId("group-table").replaceChildren(makeTable([name, ...figureColumns(), mixColumn(groups)],
			groups.filter((group) => group.name.toLowerCase().includes(word)), order));
		byId("rows-left").textContent = all > groups.length ?
			`These are the ${number(groups.length)} costliest of ${number(all)}.` : "";
	}

	tabs.forEach((tab, index) => { tab.onclick = () => { chosen = index; fill(); }; });
	byId("tabs").append(...tabs);
	byId("filter").oninput = fill;
	fill();
}

const VERDICTS = {
	false: "False sharing", true: "True sharing", both: "False and true sharing",
	unknown: "Sharing of unknown kind",
};

function makeLine(line) {
	const users = line.data.flatMap(({ offset, field, users }) => users.map((user) => ({
		...user, offset, field, who: `${user.thread} (tid ${user.tid})`, where: user.source || user.function,
	})));
	const text = (title, key) => ({ ...figure(title, key, String), style: "text" });
	const cost = line.cycles_lost ? `${percent(line.cycles_share)} of all loads' cycles` :
		`${short(line.hitm)} HITM`;

	return element("details", {},
		element("summary", {}, element("span", { class: "verdict alarm" }, VERDICTS[line.verdict]),
			element("b", {}, cost), ` in the line at ${line.name}, by ${line.threads} threads`,
			element("p", {}, line.advice)),
		element("div", { class: "scroll" }, makeTable([
			figure("Offset", "offset", String), text("Data", "field"), text("Thread", "who"),
			text("Code", "where"), figure("Reads", "reads", short), figure("Writes", "writes", short),
			figure("HITM", "hitm", short, "Accesses that found the line modified in another core"),
			figure("Cycles lost", "cycles_lost", short),
		], users, {})));
}

function showSharing() {
	const { lines } = data.sharing, left = data.nr_shared_lines - lines.length;

	byId("sharing").hidden = !data.nr_shared_lines;
	byId("lines").append(...lines.map(makeLine));
	byId("lines-left").textContent = left ? `pebs sharing lists ${number(left)} more.` : "";
}

function showHead() {
	const { cpu, events, seconds, lost, throttles, notes } = report.recording;
	const facts = [
		[`Estimated ${unit}`, short(report.estimated_events)],
		["Each second", seconds && short(report.events_per_second)],
		["Mean latency", report.has_latencies && `${number(report.mean)} cycles`],
		["99th percentile", report.has_latencies && `${number(report.p99)} cycles`],
		["Duration", seconds && `${Number(seconds.toPrecision(3))} s`],
		["Samples", number(report.samples)],
		["Lost", number(lost), lost && "alarm"],
		["Throttled", throttles && `${number(throttles)} times`, "alarm"],
	];

	document.title = `pebs report: ${data.name}`;
	byId("name").textContent = data.name;
	byId("about").textContent = [cpu, ...events.filter((event) => event.counted).map((event) => event.name)]
		.filter(Boolean).join(" \u00b7 ");
	byId("facts").append(...facts.filter((fact) => fact[1]).map(([name, value, style]) =>
		element("div", {}, element("dt", {}, name), element("dd", { class: style || "" }, value))));
	byId("notes").append(...notes.map((note) => element("li", {}, note)));
	byId("method").textContent = "Every figure is weighted by the samples' periods. " +
		(report.tagged_only ? "The estimates cover only the loads that the CPU tagged for sampling. " : "") +
		(report.has_latencies ? "Accesses overlap, so their cycles are not run time. " : "") +
		"A range with no samples is cold, or was served faster than the event's threshold.";
}

showHead();
showSharing();
showHeatmap(data.heatmap);
showSources();
showTables();
