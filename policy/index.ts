export { classifyCommand } from "./command.ts";
export type { CommandOptions } from "./context.ts";
export { classifyTool, type ToolOptions } from "./tools.ts";
export type { Verdict } from "./verdict.ts";
