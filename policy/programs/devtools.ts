import type { Rule } from "../rule.ts";

export const DEVTOOLS: readonly Rule[] = [];
