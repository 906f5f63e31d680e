import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

/** Pi's selector over any items. It answers with a label, so they are numbered to keep them apart. */
export async function choose<Item>(
	ctx: ExtensionContext,
	title: string,
	items: readonly Item[],
	label: (item: Item) => string,
	signal?: AbortSignal,
): Promise<Item | undefined> {
	const labels = items.map((item, index) => `${index + 1}. ${label(item)}`);
	const chosen = await ctx.ui.select(title, labels, { signal });
	return chosen === undefined ? undefined : items[labels.indexOf(chosen)];
}
