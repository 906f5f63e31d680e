import type { Rule } from "../rule.ts";

export const FILES: readonly Rule[] = [];
