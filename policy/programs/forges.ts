import type { Rule } from "../rule.ts";

export const FORGES: readonly Rule[] = [];
