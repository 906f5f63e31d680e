import type { Value } from "./value.ts";

type Path = string | undefined;

const NONE: readonly Path[] = [];
const START: readonly Path[] = ["."];
/** Any `cd` may fail or be undone, so each doubles the places. Past this many, they count as known only at run time. */
const MAX_PLACES = 64;
const MAX_PATHS = 256;

/** Finds the paths whose configuration a program may obey. `undefined` is one that is known only at run time. */
export class Folders {
	/** Every folder that the walk may be in. */
	private places = START;
	private obeyed: Set<Path> | undefined;
	/** A later turn of a loop starts where the one before it ended. */
	private movesInLoop = false;

	move(path: Value, isInLoop: boolean): void {
		this.places = after(this.places, path);
		this.movesInLoop ||= isInLoop;
	}

	/** Notes a program that takes `steps` from the current folder, and is given `paths`. */
	obey(steps: readonly Value[], paths: readonly Value[]): void {
		this.obeyed ??= new Set();
		for (const place of steps.reduce(after, this.places)) {
			this.add(this.obeyed, place);
			for (const path of paths) this.add(this.obeyed, join(place, path));
		}
	}

	list(): readonly Path[] {
		if (this.movesInLoop) this.obeyed?.add(undefined);
		return this.obeyed ? [...this.obeyed] : NONE;
	}

	private add(obeyed: Set<Path>, path: Path): void {
		obeyed.add(obeyed.size < MAX_PATHS ? path : undefined);
	}
}

function after(places: readonly Path[], step: Value): readonly Path[] {
	const next = new Set(places);
	for (const place of places) {
		const path = join(place, step);
		next.add(path);
		// `cd` takes `link/..` for the folder that holds the link, and the kernel for the one that holds its target.
		if (path?.includes("..")) next.add(withoutDetours(path));
	}
	return next.size > MAX_PLACES ? [undefined] : [...next];
}

function withoutDetours(path: string): string {
	const kept: string[] = [];
	for (const name of path.split("/")) {
		if (name === ".." && kept.length > 0 && kept.at(-1) !== "..") kept.pop();
		else if (name !== "" && name !== ".") kept.push(name);
	}
	return (path[0] === "/" ? "/" : "") + kept.join("/") || ".";
}

function join(place: Path, { text, exact }: Value): Path {
	// Git decodes `%2f` in such an address.
	if (!exact || text.startsWith("file:")) return undefined;
	if (text === "" || text === ".") return place;
	return text[0] === "/" || place === "." ? text : place && `${place}/${text}`;
}
