import type { Rule } from "../rule.ts";

export const CONTAINERS: readonly Rule[] = [];
