import { type ExtensionContext, getMarkdownTheme, type Theme } from "@earendil-works/pi-coding-agent";
import {
	type Component,
	Markdown,
	matchesKey,
	type OverlayHandle,
	type TUI,
	truncateToWidth,
	visibleWidth,
} from "@earendil-works/pi-tui";
import { checkbox, withCheckboxes } from "./checkboxes.ts";
import { notify } from "./notify.ts";
import { Scroller } from "./scroller.ts";
import { plain } from "./text.ts";

const WIDGET = "discuss-mode-plan";
const WIDGET_STEPS = 4;
const MIN_DOCK_COLUMNS = 70;
/** The rows that the widget, the editor and the footer keep below a docked plan. */
const ROWS_BELOW_DOCK = 9;

export interface PlanPicture {
	/** The whole plan, with finished steps ticked. */
	readonly markdown: string;
	readonly steps: readonly { readonly label: string; readonly isDone: boolean }[];
	readonly isDraft: boolean;
}

function progress({ steps, isDraft }: PlanPicture): string {
	return `Plan ${steps.filter((step) => step.isDone).length}/${steps.length}${isDraft ? " · not approved" : ""}`;
}

/** The progress, and the few steps around the first open one. */
function widgetLines(plan: PlanPicture, theme?: Theme): string[] {
	const { steps } = plan;
	const paint = (colour: "accent" | "dim" | "text", text: string): string => theme?.fg(colour, text) ?? text;
	const next = steps.findIndex((step) => !step.isDone);
	const from = Math.max(0, Math.min(next < 0 ? steps.length : next - 1, steps.length - WIDGET_STEPS));
	const rest = steps.length - from - WIDGET_STEPS;
	return [
		paint("accent", `📋 ${progress(plan)}`) + (rest > 0 ? paint("dim", ` · ${rest} more`) : ""),
		...steps
			.slice(from, from + WIDGET_STEPS)
			.map(({ label, isDone }) => paint(isDone ? "dim" : "text", `${checkbox(isDone)} ${plain(label)}`)),
	];
}

/** The plan on the screen: a widget above the editor, and the whole plan in an overlay that can dock to the side. */
export class PlanView {
	private plan: PlanPicture | undefined;
	private hasWidget = false;
	private frame: PlanFrame | undefined;
	private dock: OverlayHandle | undefined;

	update(plan: PlanPicture | undefined, showsWidget: boolean, ctx: ExtensionContext): void {
		const hasWidget = plan !== undefined && showsWidget;
		if (plan === this.plan && hasWidget === this.hasWidget) return;
		this.plan = plan;
		this.hasWidget = hasWidget;
		if (plan) this.frame?.update(plan);
		if (!hasWidget) this.undock();
		this.drawWidget(ctx);
	}

	async show(plan: PlanPicture, ctx: ExtensionContext): Promise<void> {
		if (ctx.mode !== "tui") return notify(ctx, `${progress(plan)}\n${plain(plan.markdown)}`);
		this.undock();
		const screen = await ctx.ui.custom<TUI | undefined>(
			(tui, theme, _keybindings, done) => {
				this.frame = new PlanFrame(plan, tui, theme, (docks) => done(docks ? tui : undefined));
				return this.frame;
			},
			{ overlay: true, overlayOptions: { width: "100%", anchor: "top-center" } },
		);
		this.frame = undefined;
		if (screen && this.plan) {
			// Pi counts `ctx.ui.custom` as waiting for the user, which a docked plan is not.
			this.frame = new PlanFrame(this.plan, screen, ctx.ui.theme);
			const visible = (columns: number): boolean => columns >= MIN_DOCK_COLUMNS;
			this.dock = screen.showOverlay(this.frame, { anchor: "top-right", width: "40%", nonCapturing: true, visible });
		}
		this.drawWidget(ctx);
	}

	undock(): void {
		if (!this.dock) return;
		this.dock.hide();
		this.dock = undefined;
		this.frame = undefined;
	}

	private drawWidget(ctx: ExtensionContext): void {
		const { plan } = this;
		if (!plan || !this.hasWidget) ctx.ui.setWidget(WIDGET, undefined);
		else if (ctx.mode !== "tui") ctx.ui.setWidget(WIDGET, widgetLines(plan));
		else {
			ctx.ui.setWidget(WIDGET, (_tui, theme) => ({
				render: (width) =>
					widgetLines(plan, theme)
						.slice(0, this.dock && width >= MIN_DOCK_COLUMNS ? 1 : undefined)
						.map((line) => truncateToWidth(` ${line}`, width, "…")),
				invalidate() {},
			}));
		}
	}
}

/** The whole plan in a box. Without `close` it is docked: it takes no keys, and follows the work. */
class PlanFrame implements Component {
	private plan: PlanPicture;
	private readonly tui: TUI;
	private readonly theme: Theme;
	private readonly close: ((docks: boolean) => void) | undefined;
	private readonly body = new Scroller((width) =>
		new Markdown(withCheckboxes(plain(this.plan.markdown)), 0, 0, getMarkdownTheme()).render(width),
	);

	constructor(plan: PlanPicture, tui: TUI, theme: Theme, close?: (docks: boolean) => void) {
		this.plan = plan;
		this.tui = tui;
		this.theme = theme;
		this.close = close;
		this.update(plan);
	}

	update(plan: PlanPicture): void {
		this.plan = plan;
		this.body.invalidate();
		if (!this.close) this.body.reveal((line) => line.includes(checkbox(false)));
		this.tui.requestRender();
	}

	invalidate(): void {
		this.body.invalidate();
	}

	handleInput(data: string): void {
		if ((["escape", "q", "enter", "ctrl+c"] as const).some((key) => matchesKey(data, key))) this.close?.(false);
		else if (matchesKey(data, "d") && this.canDock) this.close?.(true);
		else if (this.body.handleInput(data, true)) this.tui.requestRender();
	}

	render(width: number): string[] {
		const { theme } = this;
		const inner = Math.max(1, width - 4);
		const body = this.body.render(inner, this.tui.terminal.rows - 2 - (this.close ? 0 : ROWS_BELOW_DOCK));
		const keys = this.close ? [this.body.position && "↑↓", this.canDock && "d dock", "esc close"] : [];
		const hint = [this.body.position, ...keys].filter(Boolean).join(" · ");
		const edge = (left: string, label: string, right: string): string => {
			const text = label && truncateToWidth(` ${label} `, inner, "…");
			return (
				theme.fg("border", `${left}─`) +
				text +
				theme.fg("border", `${"─".repeat(Math.max(0, inner + 1 - visibleWidth(text)))}${right}`)
			);
		};
		const side = theme.fg("border", "│");
		return [
			edge("╭", theme.fg("accent", progress(this.plan)), "╮"),
			...body.map((line) => `${side} ${truncateToWidth(line, inner, "…", true)} ${side}`),
			edge("╰", hint && theme.fg("dim", hint), "╯"),
		];
	}

	private get canDock(): boolean {
		return this.tui.terminal.columns >= MIN_DOCK_COLUMNS;
	}
}
