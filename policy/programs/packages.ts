import type { Rule } from "../rule.ts";

export const PACKAGES: readonly Rule[] = [];
