import type { Rule } from "../rule.ts";

export const LANGUAGES: readonly Rule[] = [];
