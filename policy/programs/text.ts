import type { Rule } from "../rule.ts";

export const TEXT: readonly Rule[] = [];
