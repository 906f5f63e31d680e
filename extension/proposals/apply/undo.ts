import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { lineage } from "../../../lib/paths.ts";
import { causeOf } from "../../../lib/replace-file.ts";
import { count, some } from "../../../lib/text.ts";
import { requireRoom, store, stored } from "../../pi/log.ts";
import { notify } from "../../ui/notify.ts";
import { foldersAbove, isRealFolder, type KnownChange } from "../content.ts";
import { Project } from "../project.ts";
import type { Proposal } from "../store/entries.ts";
import type { Ledger } from "../store/ledger.ts";
import { journalFolder } from "./journal-folder.ts";
import { changesOf, rebase } from "./rebase.ts";
import { applyInTurn, type Failure, type Options } from "./transaction.ts";
import { pruneRecords, RETENTION, readRecord, removeRecord, saveRecord, type UndoRecord } from "./undo-records.ts";

const ENTRY = "proposal-undo";

/** The applies of this session that can be taken back, whatever its branch: the files have no branches. */
export class UndoHistory {
	private readonly pi: ExtensionAPI;
	private readonly ledger: Ledger;
	private readonly tell: (what: string, text: string, ctx: ExtensionContext) => void;

	constructor(pi: ExtensionAPI, ledger: Ledger, tell: UndoHistory["tell"]) {
		this.tell = tell;
		this.pi = pi;
		this.ledger = ledger;
	}

	/** Makes the changes, but only once it is known that they can be undone. */
	async apply(
		changes: readonly KnownChange[],
		keepsLinks: Options["keepsLinks"],
		applied: Pick<UndoRecord, "proposals" | "carried">,
		ctx: ExtensionContext,
	): Promise<Failure | undefined> {
		const project = new Project(ctx.cwd);
		let id: string | undefined;
		const onStaged = (): void => {
			try {
				requireRoom(ctx, { id });
				id = saveRecord(changes, applied, project);
				store(this.pi, ENTRY, { id });
			} catch (error) {
				throw new Error(`what an undo needs could not be stored: ${causeOf(error)}`);
			}
		};
		const failure = await applyInTurn(changes, {
			cwd: project.cwd,
			journalFolder: journalFolder(),
			keepsLinks,
			onStaged,
		});
		if (failure && id) this.spend(id);
		if (!failure) pruneRecords();
		return failure;
	}

	/** Takes back the last apply, all of it or none, and tells the user and the model. Returns true if it did. */
	async undo(ctx: ExtensionContext): Promise<boolean> {
		const refuse = (text: string): false => {
			notify(ctx, text, "warning");
			return false;
		};
		const id = lastApply(ctx);
		if (!id) return refuse("There is nothing to undo: only an apply of this session can be taken back.");
		const project = new Project(ctx.cwd);
		const { nameOf } = project;
		let record: UndoRecord | undefined;
		try {
			project.requireFolder();
			record = readRecord(id, project);
			requireRoom(ctx, [record?.proposals, record?.carried]);
		} catch (error) {
			return refuse(`Nothing was undone: ${causeOf(error)}.`);
		}
		if (!record) {
			this.spend(id);
			return refuse(
				`Nothing was undone: the last apply is no longer kept, or another session has undone it. ${RETENTION}`,
			);
		}

		const files = await rebase({ id, files: record.files }, project);
		const causes = files.flatMap((item) =>
			item.state === "conflict" ? `${nameOf(item.file.path)}: ${item.why.replace("it was proposed", "the apply")}` : [],
		);
		if (causes.length > 0) return refuse(`Nothing was undone. ${some(causes)}.`);
		const changes = changesOf(files);
		const folders = foldersAfter(changes, record);
		const failure = await applyInTurn(changes, {
			cwd: project.cwd,
			journalFolder: journalFolder(),
			keepsLinks: () => true,
			folders,
		});
		if (failure) {
			const cause = `${nameOf(failure.path)}: ${failure.why}.`;
			return refuse(failure.left.length > 0 ? [cause, ...failure.left].join(" ") : `Nothing was undone. ${cause}`);
		}

		const names = some(files.map(({ file }) => nameOf(file.path)));
		const merged = files.flatMap(({ state, file }) => (state === "merged" ? nameOf(file.path) : []));
		const { length } = record.proposals;
		const reopened = `${length === 1 ? "The proposal is" : `The ${count(length, "proposal")} are`} open again.`;
		const undone =
			changes.length > 0 ? `Undid the apply to ${names}.` : `The apply to ${names} was already taken back.`;
		const kept = merged.length > 0 ? ` Your later changes are kept: ${some(merged)}.` : "";
		try {
			this.reopen(record, ctx);
			this.spend(id);
			this.tell("undone", `The user undid the apply to ${names}. ${reopened}`, ctx);
			notify(ctx, `${undone}${kept} ${reopened}`);
			return true;
		} catch (error) {
			return refuse(
				`${undone}${kept} The session file could not record that: ${causeOf(error)}. Undo again to reopen the proposal.`,
			);
		}
	}

	private reopen({ proposals, carried }: UndoRecord, ctx: ExtensionContext): void {
		const openAs = ({ id }: Proposal): Proposal | undefined => this.ledger.open(ctx).find((other) => other.id === id);
		for (const proposal of proposals) {
			const { experiment } = proposal;
			const rest = openAs(proposal);
			const remaining = new Set(rest?.files.map(({ path }) => path));
			const files = [...(rest?.files ?? []), ...proposal.files.filter(({ path }) => !remaining.has(path))];
			// The experiment may have gone on since, and has only one proposal.
			const hasNewer = !rest && experiment !== undefined && this.ledger.ofExperiment(experiment, ctx) !== undefined;
			const whole = { ...(rest ?? proposal), files: files.sort((a, b) => (a.path < b.path ? -1 : 1)) };
			this.ledger.put(hasNewer ? { ...whole, isSetAside: true } : whole, ctx);
		}
		for (const proposal of carried) {
			const isUnchanged = openAs(proposal)?.files[0]?.edits?.length === proposal.files[0]?.edits?.length;
			if (isUnchanged) this.ledger.put(proposal, ctx);
		}
	}

	private spend(id: string): void {
		removeRecord(id);
		try {
			store(this.pi, ENTRY, { id, isSpent: true });
		} catch {
			// The next undo finds the record gone, and says so.
		}
	}
}

function lastApply({ sessionManager }: ExtensionContext): string | undefined {
	const ids = new Set<string>();
	for (const entry of sessionManager.getEntries()) {
		const { id, isSpent } = stored(entry, ENTRY) ?? {};
		if (typeof id === "string") ids[isSpent ? "delete" : "add"](id);
	}
	return [...ids].at(-1);
}

/** The folders from before the apply, but for those that the user has removed since. */
function foldersAfter(changes: readonly KnownChange[], { folders }: UndoRecord): Map<string, number> {
	const needed = new Set(changes.flatMap(({ path, after }) => (after ? foldersAbove(path) : [])));
	const freed = new Set(changes.flatMap(({ path, after }) => (after ? [] : path)));
	return new Map(
		folders.filter(([path]) => isRealFolder(path) || needed.has(path) || lineage(path).some((one) => freed.has(one))),
	);
}
