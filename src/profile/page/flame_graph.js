// @ts-check
'use strict';

/**
 * @typedef {{text: ?string, samples: number, period: number, after_gap: boolean, line: ?string, file?: string, address?: string}} Row
 * @typedef {{name: string, binary: string, self_period: number, notes: string[], source: Row[], code: Row[]}} HotSpot
 * @typedef {{name: string, isTime: boolean, hotSpots: HotSpot[]}} ProfileEvent
 * @typedef {{summary: string, events: ProfileEvent[], labels: (string | number)[], binaries: string[]}} About
 *
 * Each pair of figures is that of the recording, then that of the baseline.
 * @typedef {{label: number, parent: ?Frame, children: Map<number, Frame>, sorted?: Frame[], samples: number,
 *            self: number[], total: number[]}} Frame
 * @typedef {{frame: Frame, x: number, width: number, depth: number}} Box
 * @typedef {{label: number, self: number[], total: number[]}} Share
 */

const ROW_HEIGHT = 18;
const DEEPEST_DRAWN = 400;
const TOP_ROWS = 20;
const ALL = -1;

/** @type {(id: string) => any} */
const element = id => document.getElementById(id);
/** @type {{trees: number[][][], about: About}} */
const { trees, about } = JSON.parse(element('data').textContent);
const differential = trees[0].length > 1;

/** @type {Frame} */ let root;
/** @type {Frame} */ let focus;
/** @type {Share[]} */ let shares = [];
/** @type {Box[]} */ let boxes = [];
/** @type {Set<number>} */ let matches = new Set();
/** @type {'self' | 'total'} */ let rankBy = 'self';

/** @type {() => ProfileEvent} */
const currentEvent = () => about.events[element('event').selectedIndex];
/** @type {() => number} */
const side = () => Number(element('side').checked);
/** @type {(label: number) => string} */
const nameOf = label => (label === ALL ? 'all' : String(about.labels[2 * label]));
/** @type {(label: number) => string} */
const binaryOf = label => about.binaries[Number(about.labels[2 * label + 1])] ?? '';
/** @type {(path: string) => string} */
const baseName = path => path.slice(path.lastIndexOf('/') + 1);
/** @type {(part: number, whole: number) => string} */
const percent = (part, whole) => `${((100 * part) / (whole || 1)).toFixed(2)}%`;

/** @type {(period: number) => string} */
function amount(period) {
	const units = currentEvent().isTime ? [' ns', ' µs', ' ms', ' s'] : ['', ' k', ' M', ' G'];
	const step = Math.min(3, Math.floor(Math.log10(Math.max(1, Math.abs(period))) / 3));
	return Number((period / 1000 ** step).toPrecision(4)) + units[step];
}

/** @type {(pair: number[]) => string} */
const change = ([now, before]) => (now > before ? '+' : '') + amount(now - before);

/** @type {(label: number, parent: ?Frame) => Frame} */
const newFrame = (label, parent) => ({ label, parent, children: new Map(), samples: 0, self: [0, 0], total: [0, 0] });

/** @type {(parent: Frame, label: number) => Frame} */
function childOf(parent, label) {
	const child = parent.children.get(label) ?? newFrame(label, parent);
	parent.children.set(label, child);
	return child;
}

/**
 * Calls `visit` for each stack that has samples, with its labels from the innermost out.
 * @type {(visit: (labels: number[], which: number, samples: number, period: number) => void) => void}
 */
function forEachStack(visit) {
	trees[element('event').selectedIndex].forEach((nodes, which) => {
		for (let leaf = 0; leaf < nodes.length; leaf += 4) {
			if (!nodes[leaf + 2]) continue;
			const labels = [nodes[leaf + 1]];
			for (let at = leaf; nodes[at]; labels.push(nodes[at + 1])) at -= 4 * nodes[at];
			visit(labels, which, nodes[leaf + 2], nodes[leaf + 3]);
		}
	});
}

/** @type {() => void} */
function build() {
	focus = root = newFrame(ALL, null);
	shares = Array.from({ length: about.labels.length / 2 }, (_, label) => ({ label, self: [0, 0], total: [0, 0] }));
	const calleesFirst = element('reverse').checked;
	forEachStack((labels, which, samples, period) => {
		shares[labels[0]].self[which] += period;
		for (const label of new Set(labels)) shares[label].total[which] += period;
		const leaf = (calleesFirst ? labels : labels.reverse()).reduce(childOf, root);
		leaf.self[which] += period;
		for (let frame = /** @type {?Frame} */ (leaf); frame; frame = frame.parent) {
			frame.total[which] += period;
			frame.samples += which ? 0 : samples;
		}
	});
	showHotSpots();
	search();
}

/** @type {(frame: Frame) => string} */
function colourOf(frame) {
	if (matches.has(frame.label)) return '#e38cf0';
	if (differential) {
		const [now, before] = frame.total;
		return `hsl(${now > before ? 5 : 215} 85% ${93 - (32 * Math.abs(now - before)) / Math.max(now, before)}%)`;
	}
	const binary = binaryOf(frame.label);
	if (!binary) return '#d4d4d4';
	const hue = /^\[kernel|\.ko/.test(binary) ? 200 : /^\[JIT|\.(map|oat|odex|vdex|jar|apk)$/.test(binary) ? 105 : /\.so/.test(binary) ? 46 : 22;
	return `hsl(${hue + ((frame.label * 5) % 13) - 6} 80% ${68 + ((frame.label * 7) % 11)}%)`;
}

/** @type {(frame: Frame, x: number, width: number, depth: number) => void} */
function layOut(frame, x, width, depth) {
	boxes.push({ frame, x, width, depth });
	frame.sorted ??= [...frame.children.values()].sort((a, b) => b.total[0] + b.total[1] - a.total[0] - a.total[1]);
	for (const child of frame.sorted) {
		const own = (width * child.total[side()]) / frame.total[side()];
		if (own >= 0.3 && depth < DEEPEST_DRAWN) layOut(child, x, own, depth + 1);
		x += own;
	}
}

/** @type {() => void} */
function draw() {
	/** @type {HTMLCanvasElement} */
	const canvas = element('graph');
	const width = element('view').offsetWidth - 16;
	boxes = [];
	for (let frame = focus.parent; frame; frame = frame.parent) boxes.unshift({ frame, x: 0, width, depth: 0 });
	boxes.forEach((box, depth) => (box.depth = depth));
	const above = boxes.length;
	layOut(focus, 0, width, above);
	const height = ROW_HEIGHT * (1 + boxes.reduce((deepest, box) => Math.max(deepest, box.depth), 0));
	canvas.style.width = `${width}px`;
	canvas.width = width * devicePixelRatio;
	canvas.height = height * devicePixelRatio;
	const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
	context.scale(devicePixelRatio, devicePixelRatio);
	context.font = '12px ui-monospace, monospace';
	const letterWidth = context.measureText('m').width;
	for (const { frame, x, width: own, depth } of boxes) {
		context.globalAlpha = depth < above ? 0.55 : 1;
		context.fillStyle = colourOf(frame);
		context.fillRect(x, depth * ROW_HEIGHT, own > 2 ? own - 1 : own, ROW_HEIGHT - 1);
		const room = Math.floor((own - 6) / letterWidth);
		const name = nameOf(frame.label);
		context.fillStyle = '#111';
		if (room > 2) context.fillText(name.length > room ? `${name.slice(0, room - 1)}…` : name, x + 3, depth * ROW_HEIGHT + 13);
	}
	element('reset').disabled = focus === root;
	describe(focus);
}

/** @type {(frame: Frame) => void} */
function describe(frame) {
	const [now, before] = frame.total;
	const figures = differential
		? `${change(frame.total)}, from ${amount(before)} to ${amount(now)}`
		: `${percent(now, root.total[0])}, ${amount(now)}, ${frame.samples} samples`;
	const binary = baseName(binaryOf(frame.label));
	element('detail').textContent = `${figures}: ${nameOf(frame.label)}${binary && ` in ${binary}`}`;
}

/** @type {(pointer: MouseEvent) => Frame | undefined} */
function frameAt({ offsetX, offsetY }) {
	const depth = Math.floor(offsetY / ROW_HEIGHT);
	return boxes.find(box => box.depth === depth && offsetX >= box.x && offsetX < box.x + box.width)?.frame;
}

/** @type {(text: string) => (name: string) => boolean} */
function matcherFor(text) {
	try {
		const pattern = new RegExp(text, 'i');
		return name => name.includes(text) || pattern.test(name);
	} catch {
		return name => name.includes(text);
	}
}

/** @type {() => void} */
function search() {
	const text = element('search').value;
	const isMatch = matcherFor(text);
	matches = new Set(text ? shares.map(share => share.label).filter(label => isMatch(nameOf(label))) : []);
	/** @type {(frame: Frame) => number} */
	const matched = frame =>
		matches.has(frame.label) ? frame.total[side()] : [...frame.children.values()].reduce((sum, child) => sum + matched(child), 0);
	element('matched').textContent = text ? `Matched: ${percent(matched(root), root.total[side()])}` : '';
	showTop(text !== '');
	draw();
}

/** @type {(section: HTMLTableSectionElement, texts: string[], numbers: number) => HTMLTableRowElement} */
function addRow(section, texts, numbers) {
	const row = section.insertRow();
	texts.forEach((text, column) => {
		const cell = row.appendChild(document.createElement(section.tagName === 'THEAD' ? 'th' : 'td'));
		cell.textContent = text;
		cell.className = column < numbers ? 'number' : '';
	});
	return row;
}

/** @type {(onlyMatches: boolean) => void} */
function showTop(onlyMatches) {
	/** @type {HTMLTableElement} */
	const table = element('top');
	table.replaceChildren();
	/** @type {('self' | 'total')[]} */
	const keys = ['self', 'total'];
	const heading = addRow(table.createTHead(), [...keys.map(key => key + (key === rankBy ? ' ▾' : '')), 'binary', 'function'], 2);
	keys.forEach((key, column) => (heading.cells[column].onclick = () => ((rankBy = key), showTop(onlyMatches))));
	/** @type {(share: Share) => number} */
	const weight = share => Math.abs(share[rankBy][0] - share[rankBy][1]);
	const rows = shares.filter(share => binaryOf(share.label) && (onlyMatches ? matches.has(share.label) : weight(share) > 0));
	const body = table.createTBody();
	for (const share of rows.sort((a, b) => weight(b) - weight(a)).slice(0, TOP_ROWS)) {
		const figures = keys.map(key => (differential ? change(share[key]) : percent(share[key][0], root.total[0])));
		addRow(body, [...figures, baseName(binaryOf(share.label)), nameOf(share.label)], 2).onclick = () => {
			element('search').value = `^${nameOf(share.label).replace(/[^\w :<>,]/g, '\\$&')}$`;
			search();
		};
	}
}

/** @type {(spot: HotSpot, rows: Row[], headings: string[], cells: (row: Row) => string[]) => HTMLElement} */
function listing(spot, rows, headings, cells) {
	const frame = document.createElement('div');
	const table = frame.appendChild(document.createElement('table'));
	addRow(table.createTHead(), ['share', ...headings], 2);
	const body = table.createTBody();
	const hottest = rows.reduce((most, row) => Math.max(most, row.period), 0);
	for (const row of rows) {
		const shown = addRow(body, [row.samples ? percent(row.period, spot.self_period) : '', ...cells(row)], 2);
		const bar = `${(100 * row.period) / hottest}%`;
		shown.className = `${row.after_gap ? 'gap' : ''} ${row.period === hottest ? 'hottest' : ''}`;
		shown.style.background = row.samples ? `linear-gradient(to right, var(--bar) ${bar}, transparent ${bar})` : '';
	}
	frame.hidden = rows.length === 0;
	return frame;
}

/** @type {() => void} */
function showHotSpots() {
	const spots = currentEvent().hotSpots.map((spot, rank) => {
		const details = document.createElement('details');
		/** @type {(tag: string, textContent: string) => HTMLElement} */
		const add = (tag, textContent) => details.appendChild(Object.assign(document.createElement(tag), { textContent }));
		add('summary', `${percent(spot.self_period, root.total[0])} ${spot.name} in ${baseName(spot.binary)}`);
		for (const note of spot.notes) add('p', note);
		const listings = Object.assign(add('section', ''), { className: 'listings' });
		listings.append(
			listing(spot, spot.source, ['line', 'source'], row => [`${baseName(row.file ?? '')}:${row.line}`, row.text ?? '']),
			listing(spot, spot.code, ['address', 'line', 'instruction'], row => [row.address ?? '', row.line ?? '', row.text ?? '']),
		);
		details.ontoggle = () => {
			for (const frame of listings.children)
				frame.scrollTop = /** @type {?HTMLElement} */ (frame.querySelector('.hottest'))?.offsetTop ?? 0;
			for (const frame of listings.children) frame.scrollTop -= frame.clientHeight / 2;
		};
		details.open = rank === 0;
		return details;
	});
	element('spots').replaceChildren(...(spots.length ? spots : ['No function stands out.']));
}

/** @type {(frame: Frame | undefined) => void} */
function zoom(frame) {
	focus = frame ?? focus;
	draw();
}

element('summary').textContent = about.summary + (differential ? 'Red has grown, and blue has shrunk.' : '');
element('event').append(...about.events.map(event => new Option(event.name)));
element('side-choice').hidden = !differential;
element('event').onchange = element('reverse').onchange = build;
element('side').onchange = () => ((focus = root), search());
element('search').oninput = search;
element('reset').onclick = () => zoom(root);
element('graph').onclick = (/** @type {MouseEvent} */ pointer) => zoom(frameAt(pointer));
element('graph').onmousemove = (/** @type {MouseEvent} */ pointer) => describe(frameAt(pointer) ?? focus);
addEventListener('keydown', key => key.key === 'Escape' && zoom(root));
addEventListener('resize', draw);
build();
