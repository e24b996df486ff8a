import type { Dialect } from '../sql/dialect';

export type StrategyName =
  'append' | 'merge' | 'delete+insert' | 'insert_overwrite' | 'replace_where' | 'microbatch' | 'legacy';

export const batchSizes = ['hour', 'day', 'month', 'year'] as const;
export type BatchSize = (typeof batchSizes)[number];

export const schemaChangeModes = ['ignore', 'fail', 'append_new_columns', 'sync_all_columns'] as const;
export type OnSchemaChange = (typeof schemaChangeModes)[number];

/** A model config that dbt or the adapter reads. */
export interface ConfigKey {
  readonly name: string;
  /** One line, for completion and hover. */
  readonly description: string;
  /** `columns` is one column name or a list of them; `list` holds any strings. */
  readonly kind: 'string' | 'boolean' | 'integer' | 'column' | 'columns' | 'list' | 'mapping' | 'any';
  /** Every value that means something, where there is such a list. */
  readonly values?: readonly string[];
}

export interface RelationStyle {
  readonly quoteCharacter: '"' | '`';
  /** Which parts are quoted unless the project's `quoting` says otherwise. */
  readonly quoting: { readonly database: boolean; readonly schema: boolean; readonly identifier: boolean };
  readonly includesDatabase: boolean;
  /** `target.database` when the profile names none. */
  readonly defaultDatabase: string;
  readonly defaultSchema: string;
}

export interface FormatRules {
  readonly configKey: 'file_format' | 'table_type';
  readonly default: string;
  readonly isCaseSensitive: boolean;
  /** Each format that the adapter knows, with the strategies that it allows on it. */
  readonly strategies: ReadonlyMap<string, readonly StrategyName[]>;
}

/** Everything that differs between adapters. Plans, rules, displayed statements and the simulator read only this. */
export interface AdapterProfile {
  /** As `type` in profiles.yml. */
  readonly type: string;
  readonly title: string;
  /** `compared` with the real adapter and database, follows its `source`, or unknown and given dbt's `defaults`. */
  readonly evidence: 'compared' | 'source' | 'defaults';
  readonly dialect: Dialect;
  readonly relations: RelationStyle;
  /** The adapters whose macros `adapter.dispatch` tries after this one's and before `default`. */
  readonly dispatchParents: readonly string[];
  readonly pythonModels: 'supported' | 'doubtful' | 'unsupported';
  readonly strategies: readonly StrategyName[];
  readonly defaultStrategy: { readonly keyed: StrategyName; readonly keyless: StrategyName };
  /** Whether another name is looked up as the macro `get_incremental_<name>_sql`. */
  readonly allowsCustomStrategies: boolean;
  readonly formats?: FormatRules;
  /** dbt's own keys and the adapter's. */
  readonly configKeys: readonly ConfigKey[];
}
