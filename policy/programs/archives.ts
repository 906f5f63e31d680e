import type { Rule } from "../rule.ts";

export const ARCHIVES: readonly Rule[] = [];
