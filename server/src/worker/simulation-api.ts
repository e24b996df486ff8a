import type { ProjectInputs } from '../core/project/inputs';
import type { DataFiles } from '../core/workspace/play-scenario';
import type { Advice, AdviceRequest } from '../protocol/advice';
import type { ExportRequest, PreviewOutcome, PreviewRequest, ProjectFile } from '../protocol/preview';
import type { Undecided } from '../protocol/report';
import type { ModelVerdict } from '../protocol/verdict';

/** File paths in Node, blob URLs in the browser. */
export interface WasmLocations {
  sqlParser: string;
  duckdb: string;
}

/** A null text means that the file is gone. */
export type FileChanges = readonly { path: string; text: string | null }[];

export interface VerifyRequest {
  model: string;
  seed?: number;
  /** An earlier state of the project, for "Do I need a full refresh?". */
  since?: ProjectInputs;
}

export interface SimulationApi {
  start(wasm: WasmLocations): Promise<void>;
  load(inputs: ProjectInputs): void;
  update(changes: FileChanges): void;
  dataFilePaths(scenario: ProjectFile): string[];
  preview(request: PreviewRequest & { dataFiles: DataFiles }): Promise<PreviewOutcome>;
  verify(request: VerifyRequest): ModelVerdict;
  advise(request: AdviceRequest & { content: Uint8Array }): Promise<Advice | Undecided>;
  exportFile(request: ExportRequest & { dataFiles: DataFiles }): Promise<ProjectFile | Undecided>;
}
