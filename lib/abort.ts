import { addAbortListener } from "node:events";

/** Rejects with the signal's reason as soon as that is aborted. The work itself goes on. */
export function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
	if (!signal) return work;
	return new Promise((resolve, reject) => {
		const listener = addAbortListener(signal, () => reject(signal.reason));
		work.then(resolve, reject).finally(() => listener[Symbol.dispose]());
	});
}
