export type { CommandOptions } from "./analysis/context.ts";
export { classifyCommand } from "./command.ts";
export { classifyTool, type ToolOptions } from "./tools.ts";
export type { Verdict } from "./verdict.ts";
