import { load } from "./built.js";

export const { allowedInPlan, isSafeCommand } = /** @type {typeof import("../utils.ts")} */ (load("utils"));
