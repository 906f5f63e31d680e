import type { Rule } from "../rule.ts";

export const SYSTEM: readonly Rule[] = [];
