import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

export type Model = NonNullable<ExtensionContext["model"]>;
export type ThinkingLevel = ReturnType<ExtensionAPI["getThinkingLevel"]>;

const LEVELS: readonly ThinkingLevel[] = ["off", "minimal", "low", "medium", "high", "xhigh", "max"];

export function modelName({ provider, id }: Model): string {
	return `${provider}/${id}`;
}

/** The id may hold slashes of its own. */
export function findModel(name: string, ctx: ExtensionContext): Model | undefined {
	const slash = name.indexOf("/");
	return ctx.modelRegistry.find(name.slice(0, slash), name.slice(slash + 1));
}

/** Splits Pi's `provider/id:high`. An id may hold colons of its own, so a model of the whole name comes first. */
export function withoutLevel(written: string, ctx: ExtensionContext): { name: string; level?: ThinkingLevel } {
	const level = LEVELS.find((it) => written.endsWith(`:${it}`));
	return level && !findModel(written, ctx) ? { name: written.slice(0, -level.length - 1), level } : { name: written };
}
