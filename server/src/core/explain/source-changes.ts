import type { Cell, Row } from '../../protocol/table';
import { includesName } from '../plan/names';
import { groupBy } from '../project/group-by';
import type { History, InputChange } from './history';
import { type ReadRange, readRanges } from './read-ranges';
import { identityReader } from './row-identity';

/** A version of a source row that came or went before one run. */
export interface SourceChange {
  readonly run: number;
  readonly change: InputChange;
  readonly row: Row;
  /** `replaced`: the old version of a row that `changed`. */
  readonly kind: 'added' | 'changed' | 'replaced' | 'deleted';
  /** The ranges that the run reads of this input. */
  readonly ranges: readonly ReadRange[];
}

/** Without a shared key, rows are matched by resemblance, which is worth doing only for a few. */
const MAX_COMPARED = 200;

/** Finds the source rows that an output row is likely to be made of. */
export class SourceChanges {
  private readonly byRun = new Map<number, InputIndex[]>();

  constructor(private readonly history: History) {}

  /** The best match first. `values` has the output row's cells under lower-case names. */
  behind(run: number, values: ReadonlyMap<string, Cell>): SourceChange[] {
    const indexes = this.byRun.get(run) ?? this.index(run);
    this.byRun.set(run, indexes);
    return indexes
      .flatMap(({ key, groups }) => {
        const candidates = groups.get(JSON.stringify(key.map((name) => values.get(name.toLowerCase()) ?? null))) ?? [];
        const compared = key.length === 0 && candidates.length > MAX_COMPARED ? [] : candidates.slice(0, MAX_COMPARED);
        return compared.map((candidate) => ({
          candidate,
          score: key.length * 100 + resemblance(candidate.row, values),
        }));
      })
      .filter(({ score }) => score > 0)
      .sort((left, right) => right.score - left.score)
      .map(({ candidate }) => candidate);
  }

  private index(run: number): InputIndex[] {
    const ranges = readRanges(this.history, run);
    const outputColumns = this.history.report.runs[run]?.table?.columns ?? [];
    return this.history.changesIn(run).map((change) => {
      const { columns } = change.table;
      const ownKey = this.history.keyOf(change);
      const sharedKey = this.history.report.key.filter((name) => includesName(columns, name));
      const key = sharedKey.length > 0 ? sharedKey : ownKey.filter((name) => includesName(outputColumns, name));
      const identify = identityReader(columns, key);
      const own = ranges.filter((range) => range.change === change);
      const versions = versionsOf(change, run, ownKey).map((version) => ({ ...version, run, change, ranges: own }));
      return { key, groups: groupBy(versions, ({ row }) => identify(row)) };
    });
  }
}

interface InputIndex {
  /** The columns that the input and the model share and that name a row. */
  readonly key: readonly string[];
  readonly groups: ReadonlyMap<string, SourceChange[]>;
}

function versionsOf(change: InputChange, run: number, key: readonly string[]): Pick<SourceChange, 'row' | 'kind'>[] {
  const identify = identityReader(change.table.columns, key);
  const arrived = change.table.rows.filter((_, index) => change.arrivals[index] === run);
  const arrivedKeys = new Set(arrived.map(identify));
  const departedKeys = new Set(change.departed.map(identify));
  return [
    ...arrived.map((row) => ({ row, kind: departedKeys.has(identify(row)) ? 'changed' : 'added' }) as const),
    ...change.departed.map((row) => ({ row, kind: arrivedKeys.has(identify(row)) ? 'replaced' : 'deleted' }) as const),
  ];
}

/** How many of the output row's values the source row has. A time also stands for the hour, day and month it is in. */
function resemblance(row: Row, values: ReadonlyMap<string, Cell>): number {
  const exact = new Set(row);
  const periods = new Set(
    row.flatMap((cell) => {
      const [, month, day, hour] = /^(\d{4}-\d\d)-(\d\d)(?: (\d\d))?/.exec(cell ?? '') ?? [];
      const starts = [`${month}-01`, `${month}-${day}`].flatMap((date) => [date, `${date} 00:00:00`]);
      return month ? [...starts, `${month}-${day} ${hour}:00:00`] : [];
    }),
  );
  return [...values.values()].reduce(
    (score, cell) => score + (cell === null ? 0 : periods.has(cell) ? 2 : Number(exact.has(cell))),
    0,
  );
}
