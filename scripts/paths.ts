import { dirname, join } from "node:path";

export const ROOT = dirname(import.meta.dirname);
export const PI_PACKAGE = join(ROOT, "node_modules/@earendil-works/pi-coding-agent");
export const PI_CLI = join(PI_PACKAGE, "dist/bundle/cli.js");
