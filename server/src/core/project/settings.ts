import type { Stated } from './declarations';
import type { PlainObject } from './inputs';

export type RuleLevel = 'error' | 'warning' | 'hint' | 'off';

/** highwater.yml. */
export interface Settings {
  readonly adapter?: string | undefined;
  /** By rule name, with the location of the name. The names are not checked here. */
  readonly rules: ReadonlyMap<string, Stated<RuleLevel>>;
  readonly vars: PlainObject;
  /** The only environment that `env_var` sees. */
  readonly env: ReadonlyMap<string, string>;
}
