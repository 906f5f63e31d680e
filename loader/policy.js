import { load } from "./built.js";

export const { classifyCommand, classifyTool } = /** @type {typeof import("../policy/index.ts")} */ (
	load("policy/index")
);
