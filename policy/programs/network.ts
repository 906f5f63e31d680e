import type { Rule } from "../rule.ts";

export const NETWORK: readonly Rule[] = [];
