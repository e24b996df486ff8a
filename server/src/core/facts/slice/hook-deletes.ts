import type { RenderedHook } from '../../compile/rendering';
import type { Dialect } from '../../sql/dialect';
import { TokenRange } from '../../sql/token-range';
import { type Token, tokenize } from '../../sql/tokens';
import { encloses } from '../../text/span';
import { type SideSql, shift } from './side-sql';
import type { HookDelete } from './slice';

/** T-SQL needs no semicolon, so a condition also ends where the next statement begins. */
const statementEnds = new Set([
  ';',
  'begin',
  'break',
  'commit',
  'delete',
  'else',
  'end',
  'if',
  'insert',
  'print',
  'select',
  'set',
  'update',
  'while',
]);

/** The DELETE and TRUNCATE statements by which a hook removes rows from the table of this name. */
export function deletesIn(hook: RenderedHook, table: string, dialect: Dialect, side: SideSql): HookDelete[] {
  const tokens = tokenize(hook.sql, dialect).tokens ?? [];
  const isTable = (name: string): boolean => name.toLowerCase().split('.').at(-1) === table.toLowerCase();
  const readsOtherTable = tokens.some(
    (token, index) => /^(from|using|join)$/.test(token.keyword) && namesAnotherTable(tokens, index + 1, isTable),
  );
  return tokens.flatMap((token, index): HookDelete[] => {
    if (token.keyword !== 'delete' && token.keyword !== 'truncate') return [];
    const rest = new TokenRange(tokens).slice(index + 1);
    const statement = rest.slice(
      0,
      rest.find((keyword) => statementEnds.has(keyword)),
    );
    const where = statement.indexOf('where');
    if (!statement.slice(0, where).tokens.some(({ text }) => isTable(text))) return [];
    const { span, length } = statement.slice(where + 1);
    const unknowns = hook.unknowns
      .filter((unknown) => encloses(span, unknown.span))
      .map((unknown) => ({ ...unknown, span: shift(unknown.span, -span.start) }));
    return [
      {
        location: hook.location,
        windows: length === 0 ? [] : side.windowsIn(hook.sql.slice(span.start, span.end), hook.location, unknowns),
        consultsSource: readsOtherTable || hook.readsWarehouse,
        checksTableExists:
          hook.readsWarehouse || tokens.some(({ text }) => /^(object_id|information_schema|to_regclass)$/i.test(text)),
      },
    ];
  });
}

function namesAnotherTable(tokens: readonly Token[], start: number, isTable: (name: string) => boolean): boolean {
  const name = new TokenRange(tokens).slice(start).path().at(-1);
  return name !== undefined && !isTable(name.name);
}
