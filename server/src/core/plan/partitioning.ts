import type { ConfigReader } from './config-reader';
import type { ModelSetting } from './setting';
import type { Partitioning } from './strategy';

export function readPartitioning({ profile, config }: ModelSetting): Partitioning | undefined {
  if (profile.overwrite?.flavour === 'bigquery') return readBigQueryPartitioning(config);
  const knowsPartitionBy = profile.formats !== undefined;
  const candidates = profile.overwrite?.partitionKeys ?? (knowsPartitionBy ? ['partition_by'] : []);
  const keys = candidates.filter((key) => config.list(key).length > 0);
  const [configKey] = keys;
  if (configKey === undefined) return undefined;
  return { configKey, fields: keys.flatMap((key) => config.list(key)).flatMap(splitAtCommas) };
}

function readBigQueryPartitioning(config: ConfigReader): Partitioning | undefined {
  const section = config.section('partition_by');
  const field = section.text('field');
  if (field === undefined) return undefined;
  const bound = (name: string): number => Number(section.section('range').text(name));
  const staticPartitions = config.list('partitions');
  return {
    configKey: 'partition_by',
    fields: [field],
    dataType: section.text('data_type')?.toLowerCase() ?? 'date',
    granularity: section.text('granularity')?.toLowerCase() ?? 'day',
    range: section.isSet('range')
      ? { start: bound('start'), end: bound('end'), interval: bound('interval') }
      : undefined,
    staticPartitions: staticPartitions.length > 0 ? staticPartitions : undefined,
  };
}

/** Adapters paste a string into a list of columns or assignments, so `'a, f(b, c)'` is two items. */
export function splitAtCommas(text: string): string[] {
  const items: string[] = [];
  let depth = 0;
  let start = 0;
  for (const { 0: token, index } of text.matchAll(/'[^']*'|[(),]/g)) {
    if (token === '(') depth += 1;
    if (token === ')') depth -= 1;
    if (token !== ',' || depth > 0) continue;
    items.push(text.slice(start, index));
    start = index + 1;
  }
  return [...items, text.slice(start)].map((item) => item.trim());
}
