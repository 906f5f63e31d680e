// The review in the TUI: the result and the warnings stay at the top, the choices at the bottom, and the rest scrolls.
import { type ExtensionContext, renderDiff, type Theme } from "@earendil-works/pi-coding-agent";
import {
	type Component,
	getKeybindings,
	matchesKey,
	type TUI,
	truncateToWidth,
	visibleWidth,
	wrapTextWithAnsi,
} from "@earendil-works/pi-tui";
import { count } from "../../../lib/text.ts";
import { RESERVED_ROWS, showCustom } from "../../ui/panel.ts";
import { Scroller } from "../../ui/scroller.ts";
import { HEADING } from "./view.ts";

const CHANGE = /^[+-] *\d+ /;
/** How much of the first change must be in view. */
const CHANGE_ROWS = 3;

export interface Page {
	/** Every text must already be safe for the terminal. */
	readonly title: string;
	readonly text: string;
	/** Given if the text starts with the result of a check. */
	readonly colour?: "success" | "warning" | "error";
	readonly choices: string[];
}

/** Gives the choice, or nothing if the page is dismissed. Over RPC it is the title of a selector. */
export function showPage(page: Page, ctx: ExtensionContext, signal?: AbortSignal): Promise<string | undefined> {
	if (ctx.mode !== "tui") return ctx.ui.select(`${page.title}\n${page.text}`, page.choices, { signal });
	// A short page stands below the conversation, and hides nothing of it. A long one takes the whole screen.
	const { columns, rows } = process.stdout;
	const all = [page.title, ...page.text.split("\n", rows), page.choices.join("   "), "", ""];
	const overlay = all.flatMap((line) => wrapTextWithAnsi(line, columns - 2)).length > rows - RESERVED_ROWS;
	return showCustom<string>(ctx, (tui, theme, done) => new Screen({ ...page, overlay }, tui, theme, done), signal, {
		overlay,
		overlayOptions: { width: "100%", anchor: "bottom-center" },
		blocked: { kind: "permission", message: page.title },
	});
}

class Screen implements Component {
	readonly capturesViewportInput = true;
	private readonly page: Page & { readonly overlay: boolean };
	private readonly tui: TUI;
	private readonly theme: Theme;
	private readonly done: (choice: string | undefined) => void;
	private readonly lines: readonly { readonly plain: string; readonly painted: string }[];
	private readonly body = new Scroller(() => this.scrolling.map(({ painted }) => painted));
	private scrolling: Screen["lines"] = [];
	private pinned: string[] = [];
	private size = "";
	private choice = 0;
	/** The file that Tab has gone to, until the user scrolls. */
	private file: number | undefined;

	constructor(page: Screen["page"], tui: TUI, theme: Theme, done: Screen["done"]) {
		this.page = page;
		this.tui = tui;
		this.theme = theme;
		this.done = done;
		const diff = renderDiff(page.text).split("\n");
		this.lines = page.text.split("\n").map((plain, index) => ({
			plain,
			painted:
				index === 0 && page.colour ? theme.fg(page.colour, plain) : (this.highlighted(plain) ?? diff[index] ?? ""),
		}));
	}

	invalidate(): void {
		this.body.invalidate();
	}

	handleInput(data: string): void {
		const keys = getKeybindings();
		const { choices } = this.page;
		const move = (by: number): void => {
			this.choice = (this.choice + by + choices.length) % choices.length;
		};
		if (keys.matches(data, "tui.select.confirm")) this.done(choices[this.choice]);
		else if (keys.matches(data, "tui.select.cancel")) this.done(undefined);
		else if (keys.matches(data, "tui.select.down") || matchesKey(data, "right")) move(1);
		else if (keys.matches(data, "tui.select.up") || matchesKey(data, "left")) move(-1);
		else if (matchesKey(data, "tab")) this.showFile(this.currentFile + 1);
		else if (matchesKey(data, "shift+tab")) this.showFile(this.currentFile - 1);
		else if (this.body.handleInput(data)) this.file = undefined;
		this.tui.requestRender();
	}

	render(width: number): string[] {
		const { theme, body, page } = this;
		const rows = this.tui.terminal.rows - (page.overlay ? 0 : RESERVED_ROWS);
		const inner = Math.max(1, width - 2);
		const isNew = this.size !== `${width}x${rows}`;
		this.size = `${width}x${rows}`;
		if (isNew) this.pin(inner, Math.floor(rows / 3));
		const head = [...wrapTextWithAnsi(theme.fg("accent", theme.bold(page.title)), inner), ...this.pinned];
		const foot = this.choiceRows(inner);
		const height = rows - head.length - foot.length - 2;
		if (isNew) {
			body.render(inner, height);
			const wanted = Math.min(this.changeRow(0) + CHANGE_ROWS, body.rowOf(this.scrolling.length));
			if (wanted > height) this.showFile(0);
			else this.file = 0;
		}
		const indented = (lines: readonly string[]): string[] => lines.map((line) => ` ${line}`);
		const text = body.render(inner, height);
		return [
			this.rule("", width),
			...indented([...head, ...text]),
			this.rule(this.hint(inner - 2), width),
			...indented(foot),
		];
	}

	/** The result is always in view, and as many warnings as `room` allows. */
	private pin(width: number, room: number): void {
		this.pinned = [];
		const isLeading = (plain: string, index: number): boolean =>
			this.page.colour !== undefined && (index === 0 || /^[$!] /.test(plain));
		this.scrolling = this.lines.filter(({ plain, painted }, index) => {
			const rows = isLeading(plain, index) ? wrapTextWithAnsi(painted, width) : undefined;
			if (!rows || (index > 0 && this.pinned.length + rows.length >= room)) return true;
			this.pinned.push(...rows);
			return false;
		});
		const { length } = this.scrolling.filter(({ plain }) => plain.startsWith("! "));
		if (length > 0)
			this.pinned.push(
				...wrapTextWithAnsi(this.theme.fg("warning", `! ${count(length, "more warning")}: press Home`), width),
			);
		this.body.invalidate();
	}

	/** The lines at which the files start. */
	private get headings(): number[] {
		return this.scrolling.flatMap(({ plain }, index) => (plain.startsWith(HEADING) ? index : []));
	}

	private get currentFile(): number {
		return this.file ?? this.headings.findLastIndex((line) => this.body.rowOf(line) <= this.body.top);
	}

	/** The row of the first change from this line on. */
	private changeRow(from: number): number {
		return this.body.rowOf(this.scrolling.findIndex(({ plain }, index) => index >= from && CHANGE.test(plain)));
	}

	private showFile(file: number): void {
		const { body, headings } = this;
		this.file = (file + headings.length) % headings.length || 0;
		const heading = headings[this.file] ?? 0;
		body.scrollTo(body.rowOf(heading));
		const change = this.changeRow(heading);
		if (!body.shows(change + CHANGE_ROWS - 1)) body.scrollTo(Math.max(body.top, change - 1));
	}

	/** As many hints as fit. */
	private hint(width: number): string {
		const { position } = this.body;
		const { length } = this.headings;
		const files = length > 1 && `tab: file ${Math.max(0, this.currentFile) + 1}/${length}`;
		const hints = position ? [files, "pgup/pgdn", `lines ${position}`].filter(Boolean) : [];
		while (visibleWidth(hints.join(" · ")) > width && hints.length > 0) hints.pop();
		return hints.join(" · ");
	}

	private rule(label: string, width: number): string {
		const text = label && ` ${label} `;
		const rest = "─".repeat(Math.max(0, width - 1 - visibleWidth(text)));
		return this.theme.fg("border", "─") + this.theme.fg("dim", text) + this.theme.fg("border", rest);
	}

	private choiceRows(width: number): string[] {
		const rows: string[] = [];
		for (const [index, label] of this.page.choices.entries()) {
			const text = truncateToWidth(
				index === this.choice ? this.theme.fg("accent", `→ ${label}`) : `  ${label}`,
				width,
				"…",
			);
			const last = rows.at(-1);
			if (last !== undefined && visibleWidth(`${last} ${text}`) <= width) rows[rows.length - 1] = `${last} ${text}`;
			else rows.push(text);
		}
		return rows;
	}

	/** Pi's renderer dims every line that is not a change, and some of those matter most. */
	private highlighted(line: string): string | undefined {
		if (line.startsWith("! ")) return this.theme.fg("warning", line);
		if (line.startsWith(HEADING)) return this.theme.bold(line);
		return /^(?:\$ |With|Used| {2}[a-z])/.test(line) ? line : undefined;
	}
}
