import { type ParsedTemplate, type Rendering, TemplateError } from '../jinja';
import { SourceMap } from '../text/source-map';
import type { Run } from './context/run';
import { parseEmbedded } from './embedded-template';
import { evaluate } from './node-template';
import { type ConfigSetting, type Hook, UnknownConfig } from './resolved-config';

/** A hook in dbt_project.yml serves many nodes. */
const templates = new WeakMap<ConfigSetting, Map<string, ParsedTemplate>>();

/** `fileText` is that of the file in which the hook is configured. */
export function evaluateHook(run: Run, { sql, setting }: Hook, fileText: string): Rendering {
  if (sql instanceof UnknownConfig) {
    const error = new TemplateError(`A hook cannot be read: ${sql.reason}`, 'unsupported', setting.valueLocation);
    return {
      text: '',
      map: new SourceMap(setting.valueLocation.path, []),
      unknowns: [],
      guesses: [],
      executed: [],
      error,
    };
  }
  const bySql = templates.get(setting) ?? new Map<string, ParsedTemplate>();
  const parsed = bySql.get(sql) ?? parseEmbedded(sql, setting.valueLocation, fileText);
  templates.set(setting, bySql.set(sql, parsed));
  return evaluate(run, parsed);
}
