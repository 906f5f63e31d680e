import type { Rule } from "../rule.ts";

export const WRAPPERS: readonly Rule[] = [];
