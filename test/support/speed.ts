/** Node's flags for a process that lives for seconds, in which optimising costs more time than it saves. */
export const SHORT_LIVED = ["--no-opt", "--liftoff-only"];

/** A test's options. `npm test` leaves out the variants of a test that it already runs, and `npm run test:variants` runs them. */
export const variantIf = (isVariant) => ({ tags: isVariant ? ["variant"] : [] });
