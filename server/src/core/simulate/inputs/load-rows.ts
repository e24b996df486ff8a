import type { Column, Table } from '../../../protocol/table';
import type { Compiler } from '../../compile/compiler';
import { csvLine } from '../../data/csv-line';
import { spellings } from '../../data/spellings';
import { EngineError } from '../../engine/engine';
import { indexOfName } from '../../plan/names';
import type { ProjectNode } from '../../project/nodes';
import { InputError } from '../../text/input-error';
import { quoteName, quoteText } from '../../translate/quoting';
import { castText, translateType } from '../../translate/types';
import { adapterProfile } from '../../warehouse/adapters';
import type { StoredTable, TableStore } from '../database/table-store';
import type { TypedRows } from '../session-types';

/** Beyond this, DuckDB reads CSV faster than it parses VALUES. */
const MAX_VALUES_ROWS = 200;

/** Throws `InputError` for a cell that its column's type cannot hold. */
export function loadRows(store: TableStore, { columns, rows }: TypedRows, inputName: string): StoredTable {
  if (columns.length === 0) throw new InputError(`${inputName} has no columns. Name them in column_types.`);
  const cells = columns.map((_, index) => `cell_${index}`);
  const values = columns.map(
    ({ name, type }, index) => `${castText(`cell_${index}::VARCHAR`, type)} AS ${quoteName(name)}`,
  );
  let source: string;
  if (rows.length > MAX_VALUES_ROWS) {
    // The extra cell keeps a row of one NULL from being a blank line.
    const file = store.engine.registerFile(rows.map((row) => csvLine([...row, ''])).join(''));
    const types = [...cells, 'filler'].map((cell) => `${cell}: 'VARCHAR'`).join(', ');
    const dialect = `auto_detect = false, header = false, quote = '"', escape = '"', allow_quoted_nulls = false`;
    source = `read_csv(${quoteText(file)}, columns = {${types}}, ${dialect}, new_line = '\\n')`;
  } else {
    const tuples = (rows.length > 0 ? rows : [[]]).map(
      (row) => `(${columns.map((_, index) => (row[index] == null ? 'NULL' : quoteText(row[index]))).join(', ')})`,
    );
    source = `(VALUES ${tuples.join(', ')}) AS given(${cells.join(', ')})${rows.length > 0 ? '' : ' LIMIT 0'}`;
  }
  try {
    return store.create(`SELECT ${values.join(', ')} FROM ${source}`);
  } catch (error) {
    if (error instanceof EngineError) throw new InputError(`The rows of ${inputName} cannot be read: ${error.message}`);
    throw error;
  }
}

/** The DuckDB types that the project declares for a node's columns. Those that we do not know are left to be inferred. */
export function declaredTypes(compiler: Compiler, node: ProjectNode | undefined): Column[] {
  const { dialect } = adapterProfile(compiler.adapter);
  return [...(node ? compiler.declared(node).columns.values() : [])].flatMap(({ name, type }) => {
    const translated = type && translateType(type, dialect);
    return translated ? [{ name, type: translated }] : [];
  });
}

/** The narrowest type that holds a column's values in all of these tables, so that it stays the same from run to run. */
export function inferType(name: string, tables: readonly Table[]): string {
  const values = tables.flatMap(({ columns, rows }) => {
    const index = indexOfName(columns, name);
    return rows.flatMap((row) => row[index] ?? []);
  });
  const fitting = spellings.find(({ pattern, convention, family }) => {
    if (convention !== undefined && convention !== 'point') return false;
    const whole = new RegExp(`^(?:${pattern})$`);
    return values.every((value) => whole.test(value) && (family !== 'number' || Number.isFinite(Number(value))));
  });
  return values.length > 0 && fitting ? fitting.type : 'VARCHAR';
}
