/** Node's flags for a process that lives for seconds, in which optimising and collecting cost more time than they save. */
export const SHORT_LIVED = ["--no-opt", "--liftoff-only", "--min-semi-space-size=32", "--initial-old-space-size=256"];

/** A test's options. `npm test` leaves out the variants of a test that it already runs, and `npm run test:variants` runs them. */
export const variantIf = (isVariant) => ({ tags: isVariant ? ["variant"] : [] });
