import type { Rule } from "../rule.ts";

export const DATA: readonly Rule[] = [];
