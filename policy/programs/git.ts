import type { Rule } from "../rule.ts";

export const GIT: readonly Rule[] = [];
