import type { Advice, AdviceRequest } from '../../../../server/src/protocol/advice';
import type { ExportRequest } from '../../../../server/src/protocol/preview';
import type { Undecided } from '../../../../server/src/protocol/report';
import type { HazardVerdict, ModelVerdict, RefreshVerdict } from '../../../../server/src/protocol/verdict';
import type { Activities } from './activities';
import type { EditorLink } from './editor-link';
import type { Workbench } from './workbench';

/** What was found out about one model, at one revision of the project. */
export interface Finding<Value> {
  readonly model: string;
  readonly revision: number;
  readonly value: Value;
}

/** The questions that take longer than a preview, and so are asked only on request. */
export class Inquiries {
  verdict: Finding<ModelVerdict> | undefined;
  /** The hazards that are settled so far, while verify is under way. */
  settled: HazardVerdict[] | undefined;
  refresh: Finding<RefreshVerdict> | undefined;
  advice: Finding<Advice | Undecided> | undefined;
  adviceRequest: AdviceRequest | undefined;

  constructor(
    private readonly workbench: Workbench,
    private readonly activities: Activities,
    private readonly editor: EditorLink,
  ) {}

  isCurrent(finding: Finding<unknown>): boolean {
    return finding.revision === this.workbench.revision;
  }

  async verifyUnlessCurrent(model: string): Promise<void> {
    if (this.settled || (this.verdict?.model === model && this.isCurrent(this.verdict))) return;
    await this.verify(model);
  }

  checkRefresh(model: string): Promise<void> {
    return this.verify(model, true);
  }

  async advise(request: AdviceRequest): Promise<void> {
    const { revision } = this.workbench;
    this.adviceRequest = request;
    this.advice = undefined;
    const value = await this.activities.run(`Reading ${request.file}`, async ({ signal }) =>
      (await this.workbench.upToDate()).advise(request, { signal }),
    );
    this.advice = { model: request.model, revision, value };
  }

  /** Makes the file and opens it in the editor. */
  async exportFile(request: ExportRequest): Promise<void> {
    const file = await this.activities.run('Writing the file', async ({ signal }) =>
      (await this.workbench.upToDate()).exportFile(request, { signal }),
    );
    if ('reason' in file) throw new Error(file.reason);
    await this.editor.call('createFile', { ...file, opens: true });
  }

  private async verify(model: string, sinceCommit = false): Promise<void> {
    const { revision } = this.workbench;
    const settled: HazardVerdict[] = [];
    this.settled = settled;
    try {
      const value = await this.activities.run('Trying hazards', async ({ signal, report }) => {
        const committed = sinceCommit ? await this.editor.call('committedInputs') : undefined;
        const since = committed && { ...committed, files: new Map(committed.files) };
        return (await this.workbench.upToDate()).verify(
          { model, since },
          {
            signal,
            onProgress: ({ hazard, done, total }) => {
              settled.push(hazard);
              report({ label: `Trying hazards: ${done} of ${total}`, share: done / total });
            },
          },
        );
      });
      this.verdict = { model, revision, value };
      if (value.refresh) this.refresh = { model, revision, value: value.refresh };
      if (this.isCurrent(this.verdict)) await this.editor.call('reportVerdict', value);
    } finally {
      if (this.settled === settled) this.settled = undefined;
    }
  }
}
