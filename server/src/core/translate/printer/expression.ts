import { kindOf } from '../../sql/lower/raw';
import type { RawExpression } from '../../sql/polyglot';
import { TokenRange } from '../../sql/token-range';
import { cast, castToJson, withoutOffset } from '../cast';
import { asBoolean, asInteger, asJson, asList, asNumber, asText } from '../coercion';
import { atTimeZone } from '../dates/arithmetic';
import { formatTime, parseTime } from '../dates/formats';
import { commaList, type Fragment, fragment, NULL, numberConstant } from '../fragment';
import { listOf, structOf } from '../functions/collections';
import { caseOf } from '../functions/conditionals';
import { jsonObject } from '../functions/json';
import { unsupported } from '../gap';
import { parseValue, tokensIn } from '../parse';
import { quoteText } from '../quoting';
import { isTemporal, isTextual, shapeOf } from '../shape';
import type { Family, Traits } from '../traits';
import { isJsonType, storedType } from '../types';
import { printCall, printNamedCall } from './calls';
import { type Context, type Node, type NodeKind, withInnerScope } from './context';
import { intervalFromText, printInterval, printLiteral } from './literals';
import { jsonMember, pathOf, printField, printName, printPath, variableSql } from './names';
import {
  printArithmetic,
  printComparison,
  printConcat,
  printContainment,
  printLogic,
  printOverlap,
  printSum,
} from './operators';
import { predicatePrinters } from './predicates';
import { printQuery } from './query';
import { printStar } from './select-items';

export type Printers = {
  readonly [Kind in NodeKind]?: (node: Node<Kind>, context: Context, raw: RawExpression) => Fragment;
};

export function printExpression(raw: RawExpression, context: Context): Fragment {
  const path = pathOf(raw);
  if (path && path.at(-1)?.name !== '*') return printReference(path, context);
  const kind = kindOf(raw) as NodeKind;
  const print = (printers[kind] ?? predicatePrinters[kind]) as
    | ((node: unknown, context: Context, raw: RawExpression) => Fragment)
    | undefined;
  return print ? print((raw as Record<string, unknown>)[kind], context, raw) : printCall(raw, {}, context);
}

export function printAll(raws: readonly RawExpression[], context: Context): Fragment[] {
  return raws.map((raw) => printExpression(raw, context));
}

export function printCondition(raw: RawExpression, context: Context): string {
  return asBoolean(printExpression(raw, { ...context, inFilter: true })).sql;
}

const bareFunctions = /^(current_(date|time|timestamp|datetime|user)|localtime(stamp)?)$/;
const ownBareFunctions: Partial<Record<Family, string>> = { redshift: 'sysdate', tsql: 'system_user' };

function printReference(path: readonly Node<'identifier'>[], context: Context): Fragment {
  const column = printPath(path, context);
  const { word = '', kind } = column;
  const isFunction = !kind && (bareFunctions.test(word) || word === ownBareFunctions[context.traits.family]);
  return isFunction ? printNamedCall(word, [], context) : column;
}

function binary(print: (left: Fragment, right: Fragment, context: Context) => Fragment) {
  return (node: { left: RawExpression; right: RawExpression }, context: Context): Fragment =>
    print(printExpression(node.left, context), printExpression(node.right, context), context);
}

const arithmetic = (operator: string) =>
  binary((left, right, context) => printArithmetic(left, operator, right, context));
const comparison = (operator: string) =>
  binary((left, right, context) => printComparison(left, operator, right, context));
const bitwise = (operator: string) =>
  binary((left, right) => fragment(`(${left.sql} ${operator} ${right.sql})`, 'integer'));

/** A chain is printed flat, because DuckDB limits the depth of an expression. */
function chain(kind: 'and' | 'or'): (node: unknown, context: Context, raw: RawExpression) => Fragment {
  return (_, context, raw) => {
    const operands: RawExpression[] = [];
    let rest = raw;
    while (kindOf(rest) === kind) {
      const { left, right } = (rest as Record<string, Node<'and'>>)[kind] as Node<'and'>;
      operands.push(right);
      rest = left;
    }
    return printLogic(printAll([rest, ...operands.reverse()], context), kind === 'and' ? 'AND' : 'OR');
  };
}

export function printCast(
  value: Fragment,
  type: Node<'data_type'>,
  lenient: boolean | undefined,
  context: Context,
): Fragment {
  const { traits } = context;
  if (isJsonType(type, traits)) return { ...castToJson(value, type.data_type, traits), name: value.name };
  let duckType = storedType(type, traits);
  if (duckType === undefined) {
    const name = 'name' in type ? type.name : type.data_type;
    if (traits.family !== 'postgres' && traits.family !== 'duckdb') unsupported(`The type ${name}`);
    context.notes.assumptions.add(`The type ${name} is taken to be text.`);
    duckType = 'VARCHAR';
  }
  if (duckType === 'INTERVAL' && value.constant !== undefined) return intervalFromText(value.constant, context);
  const isUnconstrained = type.data_type === 'decimal' && !type.precision && traits.family === 'postgres';
  if (isUnconstrained && value.kind === 'number') return value;
  if (isUnconstrained && value.kind === 'integer') duckType = 'DECIMAL(38,0)';
  const result = {
    ...cast(isWallClock(type, traits) ? withoutOffset(value) : value, duckType, traits, lenient),
    name: value.name,
  };
  // Only these warehouses cut text to the length of its type without complaint.
  const length =
    'length' in type && result.kind === 'text' && ['postgres', 'redshift', 'tsql', 'trino'].includes(traits.family)
      ? type.length
      : undefined;
  return length ? { ...result, sql: `left(${result.sql}, ${length})` } : result;
}

/** Types that the warehouse keeps apart from its zoned timestamps, though we store both alike. */
function isWallClock(type: Node<'data_type'>, { family }: Traits): boolean {
  if (type.data_type === 'timestamp') return !type.timezone && (family === 'snowflake' || family === 'trino');
  return type.data_type === 'custom' && /^(timestamp_?ntz|datetime2?)\b/i.test(type.name) && family !== 'clickhouse';
}

function castWith(lenient: boolean | undefined): (node: Node<'cast'>, context: Context) => Fragment {
  return (node, context) => {
    let value = printExpression(node.this, context);
    if (node.format) {
      const format = printExpression(node.format, context);
      value = isTemporal(value)
        ? formatTime(value, format, 'snowflake')
        : parseTime(value, format, 'snowflake', lenient === true);
    }
    return printCast(value, node.to, lenient, context);
  };
}

function printSubscript(node: Node<'subscript'>, context: Context): Fragment {
  const { traits } = context;
  const owner = printExpression(node.this, context);
  // BigQuery's `a[offset(0)]` and `a[ordinal(1)]`.
  const wrapper =
    'function' in node.index && /^(safe_)?(offset|ordinal)$/i.test(node.index.function.name)
      ? node.index.function
      : undefined;
  const index = printExpression(wrapper?.args[0] ?? node.index, context);
  if (traits.family === 'snowflake' || owner.kind === 'json' || (isTextual(owner) && traits.family !== 'duckdb')) {
    return jsonMember(owner, index, context);
  }
  if (owner.kind === 'struct' && index.kind === 'text' && index.constant)
    return printField(owner, index.constant, context);
  const countsFromZero = traits.firstIndex === 0 && !/ordinal/i.test(wrapper?.name ?? '');
  const isPosition = owner.kind === 'list' || (owner.kind !== 'map' && !isTextual(index));
  const key = isPosition ? `${asInteger(index).sql}${countsFromZero ? ' + 1' : ''}` : index.sql;
  return { ...owner.element, sql: `(${owner.sql})[${key}]` };
}

/** `a -> 'b'`, `a ->> '$.b'` and `a #> '{b,c}'`. */
function arrow(mode: 'json' | 'text'): (node: Node<'json_extract'>, context: Context) => Fragment {
  return (node, context) => {
    const [json, key] = [asJson(printExpression(node.this, context)), asText(printExpression(node.path, context))];
    const isPath = node.hash_arrow_syntax || /^[$/]/.test(key.constant ?? '');
    const style = context.traits.family === 'postgres' ? `spaced ${mode}` : mode;
    const sql = `${isPath ? 'hw_json_path' : 'hw_json_member'}(${json.sql}, ${key.sql}, '${style}')`;
    return fragment(sql, mode);
  };
}

/** `a:b.c[0]`. polyglot leaves a computed index inside the path's text. */
function printColonPath(node: Node<'j_s_o_n_extract'>, context: Context): Fragment {
  const path = printExpression(node.expression, context).constant ?? unsupported('A computed JSON path');
  let value = asJson(printExpression(node.this, context));
  for (const [position, piece] of path.split(/\[([a-z_][\w.]*)\]/i).entries()) {
    if (position % 2 === 1) {
      const names = piece.split('.').map((name) => ({ name, quoted: false }) as Node<'identifier'>);
      value = jsonMember(value, printPath(names, context), context);
    } else if (piece) value = fragment(`hw_json_path(${value.sql}, ${quoteText(piece)}, 'text')`, 'json');
  }
  return { ...value, name: /\w+$/.exec(path)?.[0] };
}

function printBraces(node: Node<'map_func'>, context: Context): Fragment {
  const values = printAll(node.values, context);
  const keys = printAll(node.keys, context);
  const keysAndValues = keys.flatMap((key, index) => [key, values[index] ?? NULL]);
  if (context.traits.family === 'snowflake') return fragment(jsonObject(keysAndValues, 'dense'), 'json');
  if (!node.curly_brace_syntax || node.with_map_keyword)
    return fragment(`map([${commaList(keys)}], [${commaList(values)}])`, 'map');
  return structOf(values.map((value, index) => ({ ...value, name: keys[index]?.constant ?? keys[index]?.name })));
}

function printScalarQuery(_: unknown, context: Context, raw: RawExpression): Fragment {
  const { sql, output } = printQuery(raw, context);
  const [column] = output.columns;
  return { ...(output.complete ? column?.shape : {}), sql: `(${sql})` };
}

/** polyglot keeps `not a like b` as text. */
function printUnparsed({ sql }: Node<'raw'>, context: Context): Fragment {
  const [, negated] = /^not (.*)$/is.exec(sql) ?? unsupported(`\`${sql.slice(0, 40)}\``);
  const raw = parseValue(new TokenRange(tokensIn(negated ?? '', context.dialect)), context.dialect);
  return fragment(`(NOT ${asBoolean(printExpression(raw, context)).sql})`, 'boolean');
}

/** Snowflake's `$name` and `$1`, or SQL Server's `@@rowcount`. */
function printParameter({ name, index, style }: Node<'parameter'>, { variables, traits }: Context): Fragment {
  if (index && traits.family === 'snowflake') return fragment(`#${index}`);
  const key = `${style === 'DoubleAt' ? '@@' : ''}${name?.toLowerCase()}`;
  const shape = variables.get(key) ?? unsupported(`The parameter ${name ?? 'by position'}`);
  return { ...shape, sql: variableSql(key) };
}

function printLambda(node: Node<'lambda'>, outer: Context): Fragment {
  const context = withInnerScope(outer);
  for (const { name } of node.parameters) context.scope.names.set(name.toLowerCase(), {});
  const parameters = node.parameters.map((parameter) => printName(parameter, context));
  const body = printExpression(node.body, context).sql;
  return { sql: `lambda ${parameters.join(', ')}: ${body}`, lambda: { parameters, body } };
}

const printers: Printers = {
  literal: printLiteral,
  boolean: ({ value }) => fragment(value ? 'TRUE' : 'FALSE', 'boolean'),
  null: () => NULL,
  interval: printInterval,
  star: (node, context) => fragment(printStar(node, context).sql),
  var: (node) => ({ sql: node.this, word: node.this.toLowerCase() }),
  parameter: printParameter,
  paren: (node, context) => printExpression(node.this, context),
  annotated: (node, context) => printExpression(node.this, context),
  collation: (node, context) => printExpression(node.this, context),
  alias: (node, context) => ({ ...printExpression(node.this, context), name: node.alias.name }),
  tuple: (node, context) => {
    const items = printAll(node.expressions, context);
    return { sql: `(${commaList(items)})`, items };
  },
  subquery: printScalarQuery,
  select: printScalarQuery,
  union: printScalarQuery,
  intersect: printScalarQuery,
  except: printScalarQuery,
  lambda: printLambda,
  raw: printUnparsed,

  and: chain('and'),
  or: chain('or'),
  not: (node, context) => fragment(`(NOT ${asBoolean(printExpression(node.this, context)).sql})`, 'boolean'),
  eq: comparison('='),
  neq: comparison('<>'),
  lt: comparison('<'),
  lte: comparison('<='),
  gt: comparison('>'),
  gte: comparison('>='),
  null_safe_eq: comparison('IS NOT DISTINCT FROM'),
  null_safe_neq: comparison('IS DISTINCT FROM'),
  add: binary((left, right, context) => printSum(left, '+', right, context)),
  sub: binary((left, right, context) => printSum(left, '-', right, context)),
  mul: arithmetic('*'),
  div: arithmetic('/'),
  mod: arithmetic('%'),
  int_div: (node, context) => {
    const [dividend, divisor] = printAll([node.this, node.expression], context) as [Fragment, Fragment];
    if (context.traits.family === 'duckdb') return printArithmetic(dividend, '//', divisor, context);
    return printNamedCall('div', [dividend, divisor], context);
  },
  neg: (node, context) => {
    const value = printExpression(node.this, context);
    if (value.constant !== undefined && /^[\d.]/.test(value.constant)) return numberConstant(`-${value.constant}`);
    return { ...shapeOf(asNumber(value)), sql: `(-${asNumber(value).sql})`, wholeDays: value.wholeDays };
  },
  concat: binary(printConcat),
  bitwise_and: bitwise('&'),
  bitwise_or: bitwise('|'),
  bitwise_left_shift: binary((left, right) => fragment(`(${left.sql} * (1::BIGINT << ${right.sql}))`, 'integer')),
  bitwise_right_shift: bitwise('>>'),
  bitwise_xor: binary((left, right) => fragment(`xor(${left.sql}, ${right.sql})`, 'integer')),
  bitwise_not: (node, context) => fragment(`(~${printExpression(node.this, context).sql})`, 'integer'),
  array_overlaps: binary(printOverlap),
  array_contains_all: binary(printContainment),
  array_contained_by: binary((part, whole) => printContainment(whole, part)),

  case: (node, context) => {
    const subject = node.operand && printExpression(node.operand, context);
    const arms = node.whens.map(([when, result]) => {
      const test = printExpression(when, context);
      return [
        subject ? printComparison(subject, '=', test, context) : asBoolean(test),
        printExpression(result, context),
      ] as const;
    });
    return caseOf(arms, node.else_ ? printExpression(node.else_, context) : NULL, context.traits);
  },
  cast: castWith(undefined),
  try_cast: castWith(true),
  safe_cast: castWith(true),
  at_time_zone: (node, context) =>
    atTimeZone(printExpression(node.this, context), asText(printExpression(node.zone, context)), context.traits),

  dot: (node, context) => {
    const owner = printExpression(node.this, context);
    return node.field.name === '*' ? fragment(`unnest(${owner.sql})`) : printField(owner, node.field.name, context);
  },
  subscript: printSubscript,
  array_slice: (node, context) => {
    const list = printExpression(node.this, context);
    const [start, end] = [node.start, node.end].map((bound) => (bound ? printExpression(bound, context).sql : ''));
    return { ...shapeOf(list), sql: `(${list.sql})[${start}:${end}]` };
  },
  array: (node, context) => listOf(printAll(node.expressions, context), context.traits),
  array_func: (node, context) => listOf(printAll(node.expressions, context), context.traits),
  struct: (node, context) =>
    structOf(node.fields.map(([name, value]) => ({ ...printExpression(value, context), ...(name ? { name } : {}) }))),
  map_func: printBraces,
  unnest: (node, context) => printNamedCall('unnest', [asList(printExpression(node.this, context))], context),
  json_extract_path: (node, context) => {
    const [json, path] = printAll([node.this, ...node.paths], context).map(asText);
    return fragment(`hw_json_path(${json?.sql}, ${path?.sql}, 'spaced json')`, 'json');
  },
  json_extract: arrow('json'),
  json_extract_scalar: arrow('text'),
  j_s_o_n_extract: printColonPath,
};
