// Runs the demo in tmux and saves its screen as docs/demo.svg.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { visibleWidth } from "@earendil-works/pi-tui";
import { ROOT } from "../paths.ts";

const [COLUMNS, ROWS, CELL_WIDTH, CELL_HEIGHT, MARGIN] = [100, 60, 8.4, 17, 12];
const INK = "#d4d4d4";

interface Style {
	ink: string;
	paper?: string | undefined;
	isBold?: boolean;
}

/** Applies one escape sequence's parameters. Pi uses 24-bit colours here. */
function restyle(style: Style, parameters: string): Style {
	const codes = parameters.split(";").map(Number);
	let next = { ...style };
	for (let code = codes.shift(); code !== undefined; code = codes.shift()) {
		if (code === 0) next = { ink: INK };
		else if (code === 1 || code === 22) next.isBold = code === 1;
		else if (code === 38 || code === 48) next[code === 38 ? "ink" : "paper"] = `rgb(${codes.splice(0, 4).slice(1)})`;
		else if (code === 39) next.ink = INK;
		else if (code === 49) next.paper = undefined;
	}
	return next;
}

function toSvg(screen: string): string {
	const shapes: string[] = [];
	let style: Style = { ink: INK };
	// Blank rows are drawn low, to keep the picture short.
	let row = 0;
	for (const line of screen.split("\n")) {
		const isBlank = line.split("\u001b").every((piece) => piece.replace(/^\[[\d;]*m/, "").trim() === "");
		let column = 0;
		for (const piece of line.split("\u001b")) {
			const [sequence = "", parameters] = /^\[([\d;]*)m/.exec(piece) ?? [];
			if (parameters !== undefined) style = restyle(style, parameters);
			const text = piece.slice(sequence.length);
			const [x, y] = [(MARGIN + column * CELL_WIDTH).toFixed(1), Math.round(MARGIN + row * CELL_HEIGHT)];
			const width = (visibleWidth(text) * CELL_WIDTH).toFixed(1);
			if (style.paper && text)
				shapes.push(
					`<rect x="${x}" y="${y}" width="${width}" height="${isBlank ? 6 : CELL_HEIGHT + 1}" fill="${style.paper}"/>`,
				);
			const escaped = text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
			if (text.trim())
				shapes.push(
					`<text x="${x}" y="${y + 13}" textLength="${width}" fill="${style.ink}"${style.isBold ? ' font-weight="bold"' : ""}>${escaped}</text>`,
				);
			column += visibleWidth(text);
		}
		row += isBlank ? 0.3 : 1;
	}
	const size = `width="${COLUMNS * CELL_WIDTH + 2 * MARGIN}" height="${Math.ceil(row * CELL_HEIGHT) + 2 * MARGIN}"`;
	return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="Menlo,Consolas,'DejaVu Sans Mono',monospace" font-size="14" xml:space="preserve" style="white-space:pre">
<rect width="100%" height="100%" rx="8" fill="#18181e"/>\n${shapes.join("\n")}\n</svg>\n`;
}

const { NO_COLOR: _noColor, ...env } = process.env;
const tmux = (...args: string[]): string =>
	execFileSync("tmux", ["-u", "-L", `pi-picture-${process.pid}`, ...args], {
		encoding: "utf8",
		env: { ...env, PI_TRUE_COLOR: "1" },
	});
const demo = [process.execPath, join(import.meta.dirname, "run.ts"), "--use-theme", "dark"];
tmux("set", "-g", "extended-keys", "on", ";", "new-session", "-d", "-x", String(COLUMNS), "-y", String(ROWS), ...demo);
try {
	for (let tries = 0; !tmux("capture-pane", "-p").includes("I am a script"); tries++) {
		if (tries === 60) throw new Error("The demo did not finish.");
		await sleep(1000);
	}
	await sleep(500);
	writeFileSync(join(ROOT, "docs/demo.svg"), toSvg(tmux("capture-pane", "-p", "-e", "-N")));
} finally {
	tmux("send-keys", "C-d");
}
