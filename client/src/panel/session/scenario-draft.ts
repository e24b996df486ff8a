import { editScenario, type ScenarioEdit } from '../../../../server/src/core/scenario/edit/edit-scenario';
import { InputError } from '../../../../server/src/core/text/input-error';

export interface DraftOrigin {
  readonly model: string;
  /** Unique among the model's scenarios. For a file, its path. */
  readonly label: string;
  /** Where it is, or where it would be saved. */
  readonly path: string;
  readonly isFile: boolean;
}

/** A scenario's text and the unsaved edits on top of it. It never changes; each method gives a new one. */
export class ScenarioDraft {
  constructor(
    readonly origin: DraftOrigin,
    readonly base: string,
    private readonly steps: readonly { edit: ScenarioEdit; text: string }[] = [],
  ) {}

  get text(): string {
    return this.steps.at(-1)?.text ?? this.base;
  }

  get editCount(): number {
    return this.steps.length;
  }

  edited(edit: ScenarioEdit): ScenarioDraft {
    const text = editScenario(this.origin.path, this.text, edit);
    return new ScenarioDraft(this.origin, this.base, [...this.steps, { edit, text }]);
  }

  undone(): ScenarioDraft {
    return new ScenarioDraft(this.origin, this.base, this.steps.slice(0, -1));
  }

  /**
   * The same edits on top of what the file now holds. One that does not apply is kept all the same, since the file may
   * only be half typed.
   */
  rebased(base: string): ScenarioDraft {
    let text = base;
    const steps = this.steps.map(({ edit }) => {
      try {
        text = editScenario(this.origin.path, text, edit);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
      }
      return { edit, text };
    });
    return new ScenarioDraft(this.origin, base, steps);
  }

  /** What is left to save once `saved`, an earlier state of this draft, has become the file's text `base`. */
  after(saved: ScenarioDraft, path: string, base: string): ScenarioDraft {
    const origin = { model: this.origin.model, label: path, path, isFile: true };
    return new ScenarioDraft(origin, base, this.steps.slice(saved.steps.length)).rebased(base);
  }
}
