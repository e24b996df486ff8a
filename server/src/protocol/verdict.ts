import type { SourceLink } from './positions';
import type { Table } from './table';

export type HazardId =
  | 'new-rows'
  | 'rerun'
  | 'tie'
  | 'late-row'
  | 'update'
  | 'empty-start'
  | 'backdated-update'
  | 'joined-update'
  | 'delete'
  | 'duplicate'
  | 'null-key'
  | 'null-watermark'
  | 'missed-runs'
  | 'future-row'
  | 'schema-change';

export interface HazardVerdict {
  /** `code-change` is there when the model is compared with an earlier version. */
  id: HazardId | 'code-change';
  verdict: 'holds' | 'breaks' | 'ruled-out' | 'unknown';
  /** Whether it counts towards the model's verdict. One that breaks and is not expected is a limit. */
  expected: boolean;
  /** What is tried, in a few words. */
  title: string;
  /** The story of a break, or why the hazard is ruled out or unknown. */
  reason?: string;
  /** The text of a minimal scenario file that shows the break. */
  scenario?: string;
  /** The size of that scenario. */
  size?: { runs: number; rows: number };
  /** The line responsible for the break. */
  link?: SourceLink;
}

export interface ModelVerdict {
  name: string;
  verdict: 'holds' | 'breaks' | 'unknown';
  /** Why it breaks or is unknown. */
  reason?: string;
  hazards: HazardVerdict[];
  /** In words: "Rows up to 3 days late are picked up." */
  limits: string[];
  /** The longest delay and the longest pause that were seen to hold, in seconds. */
  figures: { maxDelay?: number; maxPause?: number };
  assumptions: string[];
  /** Present when the model was compared with an earlier version. */
  refresh?: RefreshVerdict;
}

/** "Do I need a full refresh?": the earlier version builds the table and the present one carries on. */
export interface RefreshVerdict {
  verdict: 'needed' | 'not-needed' | 'unknown';
  reason: string;
  /** The table after carrying on, and as a full refresh of the present version would make it. */
  table?: Table;
  rebuilt?: Table;
  /** The incremental models downstream, which keep what the earlier version gave them. */
  downstream: string[];
}

export interface VerifyProgress {
  model: string;
  /** The hazard that was just settled. */
  hazard: HazardVerdict;
  done: number;
  total: number;
}

/** The ready-made scenarios that are one click away in the preview. */
export type ScenarioPreset = 'idempotence' | 'late-data' | 'schema-change';
