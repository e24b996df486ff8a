import type { SourceLink } from './positions';

export type Severity = 'error' | 'warning' | 'hint';

export interface RelatedInformation extends SourceLink {
  message: string;
}

export interface Diagnostic extends SourceLink {
  /** Null for a problem of the project as a whole. */
  model: string | null;
  rule: string;
  severity: Severity;
  message: string;
  related: RelatedInformation[];
}

/** How much of an incremental model the rules could see. */
export interface ModelStatus {
  name: string;
  status: 'analysed' | 'partial' | 'failed';
  reason?: string;
}

export interface CheckReport {
  diagnostics: Diagnostic[];
  models: ModelStatus[];
}
