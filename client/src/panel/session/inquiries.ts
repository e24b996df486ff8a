import type { Advice, AdviceRequest } from '../../../../server/src/protocol/advice';
import type { ExportRequest } from '../../../../server/src/protocol/preview';
import type { Undecided } from '../../../../server/src/protocol/report';
import type {
  HazardVerdict,
  ModelVerdict,
  RefreshVerdict,
  VerifyProgress,
} from '../../../../server/src/protocol/verdict';
import type { Activities, Running } from './activities';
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
  refresh: Finding<RefreshVerdict> | undefined;
  advice: Finding<Advice | Undecided> | undefined;
  adviceRequest: AdviceRequest | undefined;
  private verifying: { model: string; settled: HazardVerdict[]; controller: AbortController } | undefined;

  constructor(
    private readonly workbench: Workbench,
    private readonly activities: Activities,
    private readonly editor: EditorLink,
  ) {}

  isCurrent(finding: Finding<unknown>): boolean {
    return finding.revision === this.workbench.revision;
  }

  /** The hazards that are settled so far, while the model is being verified. */
  settledFor(model: string): HazardVerdict[] | undefined {
    return this.verifying?.model === model ? this.verifying.settled : undefined;
  }

  async verifyUnlessCurrent(model: string): Promise<void> {
    if (this.settledFor(model) || (this.verdict?.model === model && this.isCurrent(this.verdict))) return;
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

  /** Only the latest request is wanted, so it ends any that is still under way. */
  private async verify(model: string, sinceCommit = false): Promise<void> {
    const { revision } = this.workbench;
    const settled: HazardVerdict[] = [];
    const controller = new AbortController();
    this.verifying?.controller.abort();
    this.verifying = { model, settled, controller };
    const work = async ({ signal, report }: Running): Promise<ModelVerdict> => {
      const committed = sinceCommit ? await this.editor.call('committedInputs') : undefined;
      const since = committed && { ...committed, files: new Map(committed.files) };
      const onProgress = ({ hazard, done, total }: VerifyProgress): void => {
        settled.push(hazard);
        report({ label: `Trying hazards: ${done} of ${total}`, share: done / total });
      };
      return (await this.workbench.upToDate()).verify({ model, since }, { signal, onProgress });
    };
    try {
      const value = await this.activities.run('Trying hazards', work, controller);
      this.verdict = { model, revision, value };
      if (value.refresh) this.refresh = { model, revision, value: value.refresh };
    } finally {
      if (this.verifying?.controller === controller) this.verifying = undefined;
    }
    if (this.isCurrent(this.verdict)) await this.editor.call('reportVerdict', this.verdict.value);
  }
}
