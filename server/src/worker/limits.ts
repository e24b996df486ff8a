/** The longest that the check of one model, or the reading of one project, may take, in milliseconds. */
export const ANALYSIS_STEP_LIMIT = 20_000;
