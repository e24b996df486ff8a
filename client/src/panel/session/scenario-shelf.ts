import type { ScenarioEdit } from '../../../../server/src/core/scenario/edit/edit-scenario';
import { isScenarioPath, modelOfScenario } from '../../../../server/src/core/scenario/scenario-files';
import type { PreviewRequest, ProjectFile } from '../../../../server/src/protocol/preview';
import type { ScenarioPreset } from '../../../../server/src/protocol/verdict';
import { ScenarioDraft } from './scenario-draft';

export const presetLabels: Record<ScenarioPreset, string> = {
  idempotence: 'Idempotence',
  'late-data': 'Late data',
  'schema-change': 'Schema change',
};

const GENERATED = 'Generated data';

/** The scenarios that can be played for a model, by label, and which one is. Edits outlast a switch to another. */
export class ScenarioShelf {
  model = '';
  selected = GENERATED;
  /** Generated data follows the model until it is first edited, so its text and adapter are kept apart from drafts. */
  generated: { text?: string | undefined; adapter?: string | undefined } = {};
  private drafts: ScenarioDraft[] = [];
  /** The texts that the editor has reported since the last save began. */
  private readonly reported = new Map<string, string | null>();

  setFiles(files: ReadonlyMap<string, string>): void {
    for (const { origin } of this.drafts) if (origin.isFile && !files.has(origin.path)) this.setFile(origin.path, null);
    for (const [path, text] of files) this.setFile(path, text);
  }

  /** Takes note of a change to any file of the project. */
  setFile(path: string, text: string | null): void {
    if (!isScenarioPath(path)) return;
    this.reported.set(path, text);
    const old = this.drafts.find(({ origin }) => origin.isFile && origin.path === path);
    const model = text === null ? undefined : (modelOfScenario(text) ?? old?.origin.model);
    if (text === null || model === undefined) this.replace(old, undefined);
    else if (old?.origin.model === model) this.replace(old, old.rebased(text));
    else this.replace(old, new ScenarioDraft({ model, label: path, path, isFile: true }, text));
    if (!this.labels().includes(this.selected)) this.select(GENERATED);
  }

  open(model: string, path: string | undefined): void {
    const isSame = model === this.model;
    this.model = model;
    if (!isSame) this.generated = {};
    if (path || !isSame) this.select(path ?? this.labels()[0] ?? GENERATED);
  }

  labels(): string[] {
    const drafts = this.drafts.filter(({ origin }) => origin.model === this.model).map(({ origin }) => origin.label);
    return [...drafts.sort(), GENERATED, ...Object.values(presetLabels)];
  }

  select(label: string): void {
    if (label !== this.selected) this.generated = { adapter: this.generated.adapter };
    this.selected = label;
  }

  /** Undefined while generated data is selected. */
  draft(): ScenarioDraft | undefined {
    return this.drafts.find(({ origin }) => origin.model === this.model && origin.label === this.selected);
  }

  /** Undefined until generated data has come back from the worker. */
  file(): ProjectFile | undefined {
    const draft = this.draft();
    const text = draft?.text ?? this.generated.text;
    return text === undefined ? undefined : { path: draft?.origin.path ?? this.pathFor(this.preset()), text };
  }

  request(): PreviewRequest {
    const { model } = this;
    return this.draft()
      ? { model, scenario: this.file() }
      : { model, preset: this.preset(), adapter: this.generated.adapter };
  }

  /** Adds and selects a scenario that has no file. `suffix` goes into the name that it would be saved under. */
  add(label: string, text: string, suffix?: string): ScenarioDraft {
    const { model } = this;
    const twin = this.drafts.find(
      (draft) => draft.origin.model === model && !draft.origin.isFile && draft.text === text,
    );
    const draft =
      twin ??
      new ScenarioDraft({ model, label: this.freeLabel(label), path: this.pathFor(suffix), isFile: false }, text);
    this.replace(twin, draft);
    this.select(draft.origin.label);
    return draft;
  }

  edit(edit: ScenarioEdit): void {
    const draft = this.pinned();
    if (draft) this.replace(draft, draft.edited(edit));
  }

  setAdapter(adapter: string): void {
    if (this.draft()) this.edit({ kind: 'set-adapter', adapter });
    else this.generated = { adapter };
  }

  undo(): void {
    const draft = this.draft();
    this.replace(draft, draft?.undone());
  }

  /** The selected scenario as a draft, which for generated data means that it stops following the model. */
  private pinned(): ScenarioDraft | undefined {
    const { text, adapter } = this.generated;
    if (this.draft() || text === undefined) return this.draft();
    this.add(`${this.selected}, edited`, text, this.preset());
    if (adapter) this.setAdapter(adapter);
    return this.draft();
  }

  /** `write` puts the selected scenario in a file, and gives that file's path. */
  async save(write: (draft: ScenarioDraft) => Promise<string>): Promise<void> {
    const saved = this.pinned();
    if (!saved) return;
    this.reported.clear();
    const path = await write(saved);
    const { model, label } = saved.origin;
    const current = this.drafts.find(({ origin }) => origin.model === model && origin.label === label) ?? saved;
    const others = this.drafts.filter((draft) => draft !== current && draft.origin.label !== path);
    // The editor may have reported the file meanwhile, and a formatter or an undo may have changed it.
    this.drafts = [...others, current.after(saved, path, this.reported.get(path) ?? saved.text)];
    if (this.model === model && this.selected === label) this.selected = path;
  }

  private preset(): ScenarioPreset | undefined {
    return (Object.keys(presetLabels) as ScenarioPreset[]).find((preset) => presetLabels[preset] === this.selected);
  }

  private pathFor(suffix: string | undefined): string {
    return `highwater/${[this.model, suffix]
      .filter(Boolean)
      .join('_')
      .replace(/[^\p{L}\p{N}_]/gu, '_')}.yml`;
  }

  private freeLabel(label: string): string {
    const taken = new Set(this.labels());
    let free = label;
    for (let number = 2; taken.has(free); number++) free = `${label} (${number})`;
    return free;
  }

  private replace(old: ScenarioDraft | undefined, draft: ScenarioDraft | undefined): void {
    this.drafts = [...this.drafts.filter((other) => other !== old), ...(draft ? [draft] : [])];
  }
}
