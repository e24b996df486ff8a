import { DateTime, Dict, toValue, type Value } from '../../jinja';
import { columnEntries } from '../../project/declared-columns';
import { pathWithin } from '../../project/paths';
import { valueOfYaml } from '../../project/yaml-conversion';
import { fieldOf, textOf } from '../../text/yaml-values';
import { formatTimestamp } from '../../time/instant';
import { jinjaValueOf } from '../config-values';
import { relationNamed } from '../relation';
import type { Hook, ResolvedConfig } from '../resolved-config';
import { LazyDict } from './lazy-dict';
import type { NodeView, Run } from './run';
import { unfollowed } from './unfollowed';

/** dbt's own keys always have a value, so `config.get('unique_key', 'id')` gives none and not the default. */
const defaults = {
  alias: null,
  schema: null,
  database: null,
  tags: [],
  meta: {},
  group: null,
  incremental_strategy: null,
  batch_size: null,
  lookback: 1,
  begin: null,
  persist_docs: {},
  quoting: {},
  column_types: {},
  full_refresh: null,
  unique_key: null,
  on_schema_change: 'ignore',
  on_configuration_change: 'apply',
  grants: {},
  packages: [],
  docs: { show: true },
  contract: { enforced: false, alias_types: true },
  event_time: null,
  concurrent_batches: null,
  access: 'protected',
};

export function configDict(config: ResolvedConfig): Dict {
  const dict = new Dict([
    ['enabled', config.enabled],
    ['materialized', config.materialized],
  ]);
  for (const [key, value] of Object.entries(defaults)) dict.set(key, toValue(value));
  for (const [key, value] of config.values) dict.set(key, jinjaValueOf(value));
  for (const [when, hooks] of [
    ['pre', config.preHooks],
    ['post', config.postHooks],
  ] as const) {
    dict.delete(`${when}_hook`);
    dict.set(`${when}-hook`, hookValues(hooks));
  }
  return dict;
}

export function hookValues(hooks: readonly Hook[]): Value {
  return hooks.map(
    ({ sql, transaction }) =>
      new Dict([
        ['sql', jinjaValueOf(sql)],
        ['transaction', transaction],
      ]),
  );
}

const otherFields = new Set(
  'checksum compiled_code compiled_path constraints created_at deprecation_date docs freshness group loaded_at_field loader patch_path raw_code refs source_description source_meta sources unrendered_config'.split(
    ' ',
  ),
);

/** dbt's `model`, or a node of `graph`. */
export function nodeValue(run: Run, view: NodeView): Value {
  const { project } = run;
  const { node, name, config } = view;
  const properties = project.properties.get(node);
  const owner = project.packageNamed(node.packageName);
  const within = (directories: readonly string[]): string =>
    directories.flatMap((directory) => pathWithin(directory, node.path) ?? [])[0] ?? node.path;
  const configured = (key: string): Value =>
    run.once(`config of ${node.id}`, () => configDict(config)).get(key) ?? null;
  const fields = new Map<string, () => Value>([
    ['name', () => node.name],
    ['unique_id', () => node.id],
    ['resource_type', () => node.kind],
    ['package_name', () => node.packageName],
    ['fqn', () => [...node.fqn]],
    ['path', () => within(Object.values(owner?.folders ?? {}).flat())],
    ['original_file_path', () => within([owner?.directory ?? '.'])],
    ['database', () => name.database ?? null],
    ['schema', () => name.schema ?? null],
    [node.kind === 'source' ? 'identifier' : 'alias', () => name.identifier ?? null],
    ['relation_name', () => (config.materialized === 'ephemeral' ? null : relationNamed(name, project.adapter).sql)],
    ['config', () => run.once(`config of ${node.id}`, () => configDict(config))],
    ['tags', () => configured('tags')],
    ['meta', () => configured('meta')],
    ['contract', () => configured('contract')],
    ['access', () => configured('access')],
    ['description', () => textOf(fieldOf(properties?.layers.at(-1), 'description')) ?? ''],
    ['columns', () => columnsValue(columnEntries(properties))],
    ['depends_on', () => toValue({ macros: [], nodes: run.runtime?.parents(node) ?? [] })],
    ['language', () => (node.kind === 'model' ? node.language : 'sql')],
    ['version', () => versionValue(node.kind === 'model' ? node.version : undefined)],
    ['latest_version', () => versionValue(node.kind === 'model' ? node.latestVersion : undefined)],
    ['batch', () => (view === run.subject ? batchValue(run) : null)],
  ]);
  if (node.kind === 'source') fields.set('source_name', () => node.sourceName);
  return new LazyDict(
    () => [...fields.keys()],
    (key) => (otherFields.has(key) ? unfollowed(`model.${key}`) : fields.get(key)?.()),
  );
}

function versionValue(version: string | undefined): Value {
  return version !== undefined && /^\d+$/.test(version) ? BigInt(version) : (version ?? null);
}

function columnsValue(entries: ReturnType<typeof columnEntries>): Value {
  const columns = new Dict();
  for (const [name, entry] of entries) {
    const column = toValue({
      description: '',
      meta: {},
      data_type: null,
      constraints: [],
      quote: null,
      tags: [],
    }) as Dict;
    for (const [key, value] of (valueOfYaml(entry) as Dict).entries()) column.set(key, value);
    columns.set(name, column);
  }
  return columns;
}

const idLengths = new Map([
  ['year', 4],
  ['month', 6],
  ['day', 8],
]);

function batchValue({ runtime, subject }: Run): Value {
  const batch = runtime?.context.batch;
  if (!batch) return null;
  const digits = formatTimestamp(batch.start).replaceAll('-', '').replace(' ', 'T');
  return new Dict([
    ['id', digits.slice(0, idLengths.get(String(subject.config.values.get('batch_size'))) ?? 11)],
    ['event_time_start', DateTime.fromInstant(batch.start)],
    ['event_time_end', DateTime.fromInstant(batch.end)],
  ]);
}

/** Empty while parsing. It holds models, seeds, snapshots and sources, but no tests. */
export function graphValue(run: Run): Value {
  const { runtime } = run;
  if (!runtime) return new Dict();
  const section = (name: string): Value =>
    run.once(`graph ${name}`, () => {
      const views = name === 'nodes' || name === 'sources' ? runtime.enabledNodes() : [];
      const members = views.filter(({ node }) => (node.kind === 'source') === (name === 'sources'));
      return new Dict(members.map((view) => [view.node.id, nodeValue(run, view)]));
    });
  const sections = [
    'nodes',
    'sources',
    'exposures',
    'metrics',
    'groups',
    'semantic_models',
    'saved_queries',
    'functions',
  ];
  return new LazyDict(
    () => sections,
    (name) => (sections.includes(name) ? section(name) : undefined),
  );
}
