export { classifyCommand } from "./command.ts";
export type { CommandOptions } from "./context.ts";
export type { Verdict } from "./verdict.ts";
