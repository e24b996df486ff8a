export type Stage = 'rendered' | 'analysed' | 'previewed' | 'verified';

/** Without a model, it asks for the project's listing. */
export type Request = { project: string } | { project: string; model: string; stage: Stage };

export interface Listing {
  dialect: string;
  /** The ids of the project's own enabled incremental models. */
  models: string[];
}

export interface Reply {
  listing?: Listing;
  failure?: string;
  crash?: string;
}
