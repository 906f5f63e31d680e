import { DynamicBorder, type ExtensionContext, getSelectListTheme, type Theme } from "@earendil-works/pi-coding-agent";
import { type Component, SelectList, type TUI, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { Scroller } from "./scroller.ts";

/** The rows that Pi's footer and status line need around a dialog. */
export const RESERVED_ROWS = 6;
const MIN_BODY_ROWS = 3;

export interface PanelOptions {
	/** Every text must already be safe for the terminal. */
	readonly title: string;
	/** Scrolls when it is too long. */
	readonly body?: (theme: Theme) => readonly string[];
	/** Which line of the body to show first. */
	readonly reveal?: (line: string) => boolean;
	/** Stays in view below the body. */
	readonly notes?: (theme: Theme) => readonly string[];
	readonly choices: readonly string[];
	/** Sees each key first, and returns true to keep it. `redraw` stays usable afterwards. */
	readonly onKey?: (data: string, redraw: () => void) => boolean;
	/** What Pi reports itself as waiting for. The default is a permission. */
	readonly kind?: "permission" | "question";
	readonly signal?: AbortSignal | undefined;
}

/** A dialog of the TUI, with text that scrolls above a list of choices. Gives the index chosen, or nothing. */
export function showPanel(ctx: ExtensionContext, options: PanelOptions): Promise<number | undefined> {
	const { signal, title, kind = "permission" } = options;
	const create = (tui: TUI, theme: Theme, done: (index: number | undefined) => void): Panel =>
		new Panel(options, tui, theme, done);
	return showCustom(ctx, create, signal, { blocked: { kind, message: title } });
}

/** Pi's `custom`, with a signal that dismisses it. */
export async function showCustom<Answer>(
	ctx: ExtensionContext,
	create: (tui: TUI, theme: Theme, done: (answer: Answer | undefined) => void) => Component,
	signal: AbortSignal | undefined,
	options: Parameters<ExtensionContext["ui"]["custom"]>[1],
): Promise<Answer | undefined> {
	if (signal?.aborted) return undefined;
	let dismiss = (): void => {};
	const onAbort = (): void => dismiss();
	signal?.addEventListener("abort", onAbort);
	try {
		return await ctx.ui.custom<Answer | undefined>((tui, theme, _keybindings, done) => {
			dismiss = () => done(undefined);
			return create(tui, theme, done);
		}, options);
	} finally {
		signal?.removeEventListener("abort", onAbort);
	}
}

/** Shows a text with choices: in a panel in the TUI, and in a selector's title over RPC. Dismissing it gives the first. */
export async function review(ctx: ExtensionContext, title: string, text: string, choices: string[]): Promise<number> {
	if (ctx.mode === "tui") return (await showPanel(ctx, { title, body: () => text.split("\n"), choices })) ?? 0;
	return Math.max(0, choices.indexOf((await ctx.ui.select(`${title}\n${text}`, choices)) ?? ""));
}

class Panel implements Component {
	readonly capturesViewportInput = true;
	private readonly options: PanelOptions;
	private readonly tui: TUI;
	private readonly theme: Theme;
	private readonly body: Scroller;
	private readonly list: SelectList;

	constructor(options: PanelOptions, tui: TUI, theme: Theme, done: (index: number | undefined) => void) {
		this.options = options;
		this.tui = tui;
		this.theme = theme;
		this.body = new Scroller(() => options.body?.(theme) ?? []);
		if (options.reveal) this.body.reveal(options.reveal);
		const items = options.choices.map((label, index) => ({ label, value: String(index) }));
		this.list = new SelectList(items, 10, getSelectListTheme(), { maxPrimaryColumnWidth: Infinity });
		this.list.onSelect = ({ value }) => done(Number(value));
		this.list.onCancel = () => done(undefined);
	}

	handleInput(data: string): void {
		const redraw = (): void => this.tui.requestRender();
		if (!this.options.onKey?.(data, redraw) && !this.body.handleInput(data)) this.list.handleInput(data);
		redraw();
	}

	invalidate(): void {
		this.body.invalidate();
	}

	render(width: number): string[] {
		const { theme, options } = this;
		const inner = Math.max(1, width - 2);
		const wrap = (lines: readonly string[]): string[] => lines.flatMap((line) => wrapTextWithAnsi(line, inner));
		const head = wrap([theme.fg("accent", theme.bold(options.title))]);
		const foot = [...wrap(options.notes?.(theme) ?? []), ...this.list.render(inner)];
		// Two borders, and the line below the body.
		const room = this.tui.terminal.rows - RESERVED_ROWS - head.length - foot.length - 3;
		const body = this.body.render(inner, Math.max(MIN_BODY_ROWS, room));
		const { position } = this.body;
		const gap = wrap([position ? theme.fg("dim", `lines ${position} · pgup/pgdn`) : ""]);
		const border = new DynamicBorder((text) => theme.fg("border", text)).render(width);
		return [...border, ...[...head, ...body, ...gap, ...foot].map((line) => ` ${line}`), ...border];
	}
}
